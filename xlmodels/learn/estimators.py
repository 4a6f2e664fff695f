"""Our learners and SMOTER, for use in scikit-learn code.

`X` may hold NaN. In a DataFrame, columns that are not numbers are categories, and an unseen level counts as a blank.
"""

from numbers import Integral, Real
from typing import Any, ClassVar, Self, get_args

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags, check_random_state, check_scalar
from sklearn.utils.validation import check_array, check_is_fitted, check_X_y, validate_data

from xlmodels.learn.catalogue import learner
from xlmodels.learn.m5p import fitting as m5p
from xlmodels.learn.preprocessing import smoter
from xlmodels.learn.sample import Sample
from xlmodels.model.arrays import Floats
from xlmodels.model.fitted import Fitted
from xlmodels.model.inputs import Input
from xlmodels.names import label, level_key

_NUMBERS: dict[str, Any] = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


class _Estimator(BaseEstimator):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.target_tags.required = True
        return tags

    def _sample(self, X: Any, y: Any, groups: Any = None) -> Sample:
        validate_data(self, X, y, skip_check_array=True)
        self.categories_ = _categories(X)
        raw, y = check_X_y(
            self._coded(X), y, y_numeric=True, ensure_min_samples=2, estimator=self, **_NUMBERS
        )
        names = map(str, getattr(self, "feature_names_in_", range(raw.shape[1])))
        columns = tuple(
            self.categories_.get(place, Input(name)) for place, name in enumerate(names)
        )
        if groups is not None:
            if len(groups) != len(y):
                raise ValueError(f"There are {len(groups)} groups for {len(y)} rows.")
            groups = pd.Series(groups).factorize(use_na_sentinel=False)[0]
        return Sample(columns, raw, y.astype(float), groups)

    def _coded(self, X: Any) -> Any:
        if not self.categories_:
            return X
        coded = pd.DataFrame(X).copy()
        for place, column in self.categories_.items():
            coded.isetitem(
                place,
                np.nan_to_num(column.read_column(coded.iloc[:, place]), nan=np.nan, posinf=np.nan),
            )
        return coded


class _Regressor(RegressorMixin, _Estimator):
    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Fit to `X` of shape (n, inputs) and `y` of shape (n,). `groups` names each row's study."""
        self.model_ = self._fit(self._sample(X, y, groups))
        return self

    def predict(self, X: Any) -> Floats:
        check_is_fitted(self, "model_")
        raw = check_array(self._coded(X), estimator=self, **_NUMBERS)
        validate_data(self, X, reset=False, skip_check_array=True)
        return self.model_(raw)

    def _fit(self, sample: Sample) -> Fitted:
        raise NotImplementedError


class M5PRegressor(_Regressor):
    """A model tree: splits, with a linear equation in each leaf.

    Parameters
    ----------
    leaf : {"ols", "lasso", "ridge"}, default="ols"
        How each node's equation is fitted.
    alpha : float, optional
        The penalty of lasso (default 0.15) or ridge (default 0.3) leaves, on data standardised within the node.
    min_samples_split : int, default=4
        Nodes with fewer rows are not split. At least 4.
    smoothing : bool, default=True
        Blend each leaf's equation with those of its ancestors.

    Attributes
    ----------
    model_ : Predictor
        The fitted tree as plain arrays. `model_.form` holds each leaf's bounds, equation and row count.
    """

    def __init__(
        self,
        leaf: m5p.Leaf = "ols",
        alpha: float | None = None,
        min_samples_split: int = 4,
        smoothing: bool = True,
    ) -> None:
        self.leaf = leaf
        self.alpha = alpha
        self.min_samples_split = min_samples_split
        self.smoothing = smoothing

    def _fit(self, sample: Sample) -> Fitted:
        if self.leaf not in get_args(m5p.Leaf):
            raise ValueError(f"leaf must be one of {get_args(m5p.Leaf)}, not {self.leaf!r}.")
        if self.alpha is not None:
            check_scalar(self.alpha, "alpha", Real, min_val=0)
        check_scalar(self.min_samples_split, "min_samples_split", Integral, min_val=4)
        check_scalar(self.smoothing, "smoothing", (bool, np.bool_))
        return m5p.fit(
            sample, 0, self.leaf, self.alpha, self.min_samples_split, m5p.SMOOTHING * self.smoothing
        )


class _Catalogued(_Regressor):
    _name: ClassVar[str]

    def __init__(self, random_state: Any = 0) -> None:
        self.random_state = random_state

    def _fit(self, sample: Sample) -> Fitted:
        return learner(self._name).fit(sample, _seed(self.random_state))


class GPRegressor(_Catalogued):
    """The `gp` model: a Gaussian process that chooses its own transforms and length scales."""

    _name = "gp"


class BlendRegressor(_Catalogued):
    """The `blend` model: a weighted mean of a Gaussian process and boosted trees."""

    _name = "blend"


class EquationRegressor(_Catalogued):
    """The `equation` model: a few equations, short enough to check by hand."""

    _name = "equation"


class SMOTER(_Estimator):
    """Adds synthetic rows where results are rare. Use it on training rows only.

    Parameters
    ----------
    k_neighbors : int, default=5
        A new row lies between a rare row and one of this many nearest rare rows.
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    summary_ : str
        What was added, as a sentence.
    origins_ : ndarray of int
        Per resampled row, the place of the real row whose categories it has. `groups[origins_]` extends any groups.
    """

    def __init__(self, k_neighbors: int = 5, random_state: Any = 0) -> None:
        self.k_neighbors = k_neighbors
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        self.fit_resample(X, y)
        return self

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """The real rows and then the synthetic ones. A DataFrame or a Series comes back as one, with a new index."""
        check_scalar(self.k_neighbors, "k_neighbors", Integral, min_val=1)
        sample = self._sample(X, y)
        larger, self.origins_ = smoter.with_origins(
            sample, _seed(self.random_state), self.k_neighbors
        )
        self.summary_ = smoter.describe(sample.y)
        results = pd.Series(larger.y, name=y.name) if isinstance(y, pd.Series) else larger.y
        if not isinstance(X, pd.DataFrame):
            return larger.raw, results
        frame = X.iloc[self.origins_].reset_index(drop=True)
        for place in set(range(X.shape[1])) - set(self.categories_):
            frame.isetitem(place, larger.raw[:, place])
        return frame, results


def _categories(X: Any) -> dict[int, Input]:
    found = {}
    for place, (name, cells) in enumerate(X.items() if isinstance(X, pd.DataFrame) else ()):
        distinct = cells.dropna().drop_duplicates().infer_objects()
        if len(distinct) and distinct.dtype.kind not in "fiuc":
            levels = {level_key(cell): label(cell) for cell in distinct}
            found[place] = Input.category(str(name), sorted(levels.values()))
    return found


def _seed(random_state: Any) -> int:
    return int(
        random_state
        if isinstance(random_state, Integral)
        else check_random_state(random_state).randint(2**31)
    )
