"""The lock that is held while a learner or its library is imported.

Libraries are imported on first use, and folds are fitted in threads. Two threads that enter
scikit-learn's circular imports from different ends can fail.
"""

from threading import RLock

IMPORTING = RLock()
