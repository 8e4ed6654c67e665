from .times import parse_times as parse_times
