from ._compare import compare as compare
from ._diagnostics import convergence as convergence
from ._diagnostics import resolution as resolution
from ._enrichment import enrichment as enrichment
from ._heatmap import heatmap as heatmap
from ._profiles import profiles as profiles
