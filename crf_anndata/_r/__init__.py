"""R, seen from Python. Only `session` imports rpy2, and only when it is first used."""
