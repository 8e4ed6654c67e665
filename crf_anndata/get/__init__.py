"""Results as tidy tables."""

from ._tables import clusters, enrichment, genes

__all__ = ["clusters", "enrichment", "genes"]
