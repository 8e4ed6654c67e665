from ._example import example as example
from ._paper import sines as sines
from ._paper import toy as toy
from ._public import galactose as galactose
from ._public import y5 as y5
from ._simulate import simulate as simulate
from ._simulate import simulate_counts as simulate_counts
