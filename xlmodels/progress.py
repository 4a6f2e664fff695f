"""How a long job tells its door how far it is."""

from collections.abc import Callable

# Called with the number of tasks done, the number in this step, and what the step is.
Progress = Callable[[int, int, str], None]
