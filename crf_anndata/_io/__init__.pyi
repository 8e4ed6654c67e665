from .table import read_frame as read_frame
from .times import parse_times as parse_times
