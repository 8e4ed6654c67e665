"""What a reader skipped or could not match."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass
class Report:
    """Plain sentences for ``uns["read"]["notes"]``, some of which are also warned."""

    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def note(self, sentence: str) -> None:
        """Record a sentence once."""
        if sentence not in self.notes:
            self.notes.append(sentence)

    def warn(self, sentence: str) -> None:
        """Record a sentence that the user should see even without looking."""
        if sentence not in self.notes:
            self.warnings.append(sentence)
        self.note(sentence)
