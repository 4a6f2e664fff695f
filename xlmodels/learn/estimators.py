"""Our learners and SMOTER, for use in scikit-learn code.

`X` may hold NaN. In a DataFrame, columns that are not numbers are categories, and a level that was
not seen in training counts as a blank.
"""

from collections.abc import Collection, Hashable
from numbers import Integral, Real
from typing import ClassVar, Self, TypeAlias, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags, check_random_state, check_scalar
from sklearn.utils.validation import check_array, check_is_fitted, check_X_y, validate_data

from xlmodels.arrays import Floats, Ints
from xlmodels.learn import m5p
from xlmodels.learn.catalogue import learner
from xlmodels.learn.preprocessing import smoter
from xlmodels.learn.sample import Sample
from xlmodels.model.fitted import Fitted
from xlmodels.model.inputs import Input
from xlmodels.names import label, level_key

Table: TypeAlias = ArrayLike | pd.DataFrame
Groups: TypeAlias = Collection[Hashable] | None
RandomState: TypeAlias = int | np.random.RandomState | None

NUMBER_KINDS = "fiuc"  # NumPy's codes for float, signed, unsigned and complex types
SEED_LIMIT = 2**31  # LightGBM takes a seed as a signed 32-bit integer


class _Estimator(BaseEstimator):
    """Turns scikit-learn's `X` and `y` into a `Sample`."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags

    def _sample(self, X: Table, y: ArrayLike, groups: Groups = None) -> Sample:
        """Check the training data, and remember its columns."""
        validate_data(self, X, y, skip_check_array=True)
        self.categories_ = _categories(X)
        raw, results = check_X_y(
            self._coded(X),
            y,
            dtype=np.float64,
            ensure_all_finite="allow-nan",
            ensure_min_samples=2,
            y_numeric=True,
            estimator=self,
        )
        names = getattr(self, "feature_names_in_", range(raw.shape[1]))
        columns = tuple(
            self.categories_.get(place, Input(str(name))) for place, name in enumerate(names)
        )
        return Sample(columns, raw, results.astype(float), _group_numbers(groups, len(results)))

    def _coded(self, X: Table) -> Table:
        """`X` with each level of a category replaced by its index, or by NaN if it is unknown."""
        if not self.categories_:
            return X
        coded = pd.DataFrame(X).copy()
        for place, category in self.categories_.items():
            codes = category.read_series(coded.iloc[:, place])
            coded.isetitem(place, np.where(np.isfinite(codes), codes, np.nan))
        return coded


class _Regressor(RegressorMixin, _Estimator):
    """Gives `fit` and `predict` to a class that can fit a `Sample`."""

    def fit(self, X: Table, y: ArrayLike, groups: Groups = None) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            The inputs. They may hold NaN, and a DataFrame may have columns of text.
        y : array-like of shape (n_samples,)
            The measured results.
        groups : array-like of shape (n_samples,), optional
            Each row's study. With them, the model is fitted to predict a new study.
            `M5PRegressor` makes no use of them.

        Returns
        -------
        self
        """
        self.model_ = self._fit(self._sample(X, y, groups))
        return self

    def predict(self, X: Table) -> Floats:
        """Predict the result of each row. No row is refused for lying outside the tested range.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            The inputs, with the columns that `fit` was given.

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        check_is_fitted(self, "model_")
        raw = check_array(
            self._coded(X), dtype=np.float64, ensure_all_finite="allow-nan", estimator=self
        )
        validate_data(self, X, reset=False, skip_check_array=True)
        return self.model_(raw)

    def _fit(self, sample: Sample) -> Fitted:
        raise NotImplementedError


class M5PRegressor(_Regressor):
    """A model tree, which has a linear equation in each leaf. It follows Weka's M5P.

    Parameters
    ----------
    leaf : {"ols", "lasso", "ridge"}, default="ols"
        How each node's equation is fitted.
    alpha : float, optional
        The penalty of lasso leaves (default 0.15) or ridge leaves (default 0.3), on data
        standardised within the node. At least 0.
    min_samples_split : int, default=4
        Nodes with fewer rows are not split. At least 4.
    smoothing : bool, default=True
        Whether to blend each leaf's equation with those of its ancestors.

    Attributes
    ----------
    model_ : Predictor
        The tree as plain arrays. `model_.form` holds each leaf's bounds, equation and row count.

    Examples
    --------
    >>> import numpy as np
    >>> from xlmodels.learn import M5PRegressor
    >>> X = np.arange(100.0).reshape(-1, 1)
    >>> y = np.where(X[:, 0] < 50, X[:, 0], 500 - 2 * X[:, 0])
    >>> tree = M5PRegressor(smoothing=False).fit(X, y)
    >>> tree.predict([[10], [90]]).round().tolist()
    [10.0, 320.0]
    """

    def __init__(
        self,
        leaf: m5p.LeafKind = "ols",
        alpha: float | None = None,
        min_samples_split: int = m5p.LEAST_SPLIT_ROWS,
        smoothing: bool = True,
    ) -> None:
        self.leaf = leaf
        self.alpha = alpha
        self.min_samples_split = min_samples_split
        self.smoothing = smoothing

    def _fit(self, sample: Sample) -> Fitted:
        self._check_parameters()
        return m5p.fit(
            sample,
            seed=0,
            leaf=self.leaf,
            alpha=self.alpha,
            min_samples_split=self.min_samples_split,
            smoothing=m5p.SMOOTHING if self.smoothing else 0.0,
        )

    def _check_parameters(self) -> None:
        kinds = get_args(m5p.LeafKind)
        if self.leaf not in kinds:
            raise ValueError(f"leaf must be one of {kinds}, not {self.leaf!r}.")
        if self.alpha is not None:
            check_scalar(self.alpha, "alpha", Real, min_val=0)
        check_scalar(
            self.min_samples_split, "min_samples_split", Integral, min_val=m5p.LEAST_SPLIT_ROWS
        )
        check_scalar(self.smoothing, "smoothing", (bool, np.bool_))


class _CatalogueRegressor(_Regressor):
    """A learner of the catalogue that has nothing to set but its seed."""

    _learner_name: ClassVar[str]

    def __init__(self, random_state: RandomState = 0) -> None:
        self.random_state = random_state

    def _fit(self, sample: Sample) -> Fitted:
        return learner(self._learner_name).fit(sample, _seed(self.random_state))


class GPRegressor(_CatalogueRegressor):
    """The `gp` model: a Gaussian process that chooses its own transforms and length scales.

    Parameters
    ----------
    random_state : int, RandomState or None, default=0
        Decides the batches of the search, and which rows of a large table become centres.

    Attributes
    ----------
    model_ : Blend
        The fitted model as plain arrays.

    Examples
    --------
    >>> import numpy as np
    >>> from xlmodels.learn import GPRegressor
    >>> X = np.linspace(0, 6, 60).reshape(-1, 1)
    >>> process = GPRegressor().fit(X, np.sin(X[:, 0]))
    >>> process.predict([[np.pi / 2]]).round(1).tolist()
    [1.0]
    """

    _learner_name = "gp"


class BlendRegressor(_CatalogueRegressor):
    """The `blend` model: a weighted mean of a Gaussian process and boosted trees on a trend.

    Parameters
    ----------
    random_state : int, RandomState or None, default=0
        Decides the process's batches, the trees' draws, and the rows on which both are weighed.

    Attributes
    ----------
    model_ : Blend
        The fitted model as plain arrays.

    Examples
    --------
    >>> from sklearn.datasets import make_friedman1
    >>> from xlmodels.learn import BlendRegressor
    >>> X, y = make_friedman1(300, random_state=0)
    >>> blend = BlendRegressor().fit(X[:200], y[:200])
    >>> blend.score(X[200:], y[200:]) > 0.95
    True
    """

    _learner_name = "blend"


class EquationRegressor(_CatalogueRegressor):
    """The `equation` model: at most eight equations, short enough to check by hand.

    Parameters
    ----------
    random_state : int, RandomState or None, default=0
        Decides the blend that the equations imitate, and the imagined rows on which they do so.

    Attributes
    ----------
    model_ : Predictor
        The rules as plain arrays. `model_.form` holds each one's bounds, equation and row count.

    Examples
    --------
    The exponents of a power law are recovered:

    >>> import numpy as np
    >>> from xlmodels.learn import EquationRegressor
    >>> X = np.random.default_rng(0).uniform(1, 100, (150, 2))
    >>> y = 2 * X[:, 0] ** 1.5 / X[:, 1] ** 0.5
    >>> EquationRegressor().fit(X, y).model_.form.slopes.tolist()
    [[1.5, -0.5]]
    """

    _learner_name = "equation"


class SMOTER(_Estimator):
    """Adds synthetic rows where results are rare. Use it on training rows only.

    Parameters
    ----------
    k_neighbors : int, default=5
        A new row lies between a rare row and one of this many nearest rare rows. At least 1.
    random_state : int, RandomState or None, default=0
        Decides each new row's parents, and where it lies between them.

    Attributes
    ----------
    summary_ : str
        What was added, as a sentence.
    origins_ : ndarray of shape (n_resampled,)
        For each resampled row, the place of the real row whose categories it has.
        `groups[origins_]` extends any groups to the new rows.

    Examples
    --------
    >>> import numpy as np
    >>> from xlmodels.learn import SMOTER
    >>> X = np.arange(200.0).reshape(-1, 1)
    >>> X_more, y_more = SMOTER().fit_resample(X, 3 * X[:, 0])
    >>> X_more.shape
    (270, 1)
    """

    def __init__(self, k_neighbors: int = smoter.NEIGHBOURS, random_state: RandomState = 0) -> None:
        self.k_neighbors = k_neighbors
        self.random_state = random_state

    def fit(self, X: Table, y: ArrayLike) -> Self:
        """Set `summary_` and `origins_` as `fit_resample` does, without returning the rows."""
        self.fit_resample(X, y)
        return self

    def fit_resample(self, X: Table, y: ArrayLike) -> tuple[Table, ArrayLike]:
        """Return the real rows, followed by the synthetic ones.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            The inputs. They may hold NaN, and a DataFrame may have columns of text.
        y : array-like of shape (n_samples,)
            The measured results.

        Returns
        -------
        X_resampled : ndarray or DataFrame of shape (n_resampled, n_features)
            A DataFrame with a new index, if `X` is a DataFrame.
        y_resampled : ndarray or Series of shape (n_resampled,)
            A Series with a new index, if `y` is a Series.
        """
        check_scalar(self.k_neighbors, "k_neighbors", Integral, min_val=1)
        sample = self._sample(X, y)
        seed = _seed(self.random_state)
        larger, self.origins_ = smoter.with_origins(sample, seed, self.k_neighbors)
        self.summary_ = smoter.describe(sample.y)

        inputs = self._as_frame(larger.raw, X) if isinstance(X, pd.DataFrame) else larger.raw
        results = pd.Series(larger.y, name=y.name) if isinstance(y, pd.Series) else larger.y
        return inputs, results

    def _as_frame(self, raw: Floats, original: pd.DataFrame) -> pd.DataFrame:
        """The resampled rows, with the categories spelt and typed as in the original."""
        frame = original.iloc[self.origins_].reset_index(drop=True)
        for place in range(frame.shape[1]):
            if place not in self.categories_:
                frame.isetitem(place, raw[:, place])
        return frame


def _categories(X: Table) -> dict[int, Input]:
    """The columns of a DataFrame that are not numbers, by their place."""
    if not isinstance(X, pd.DataFrame):
        return {}
    categories = {}
    for place, (name, cells) in enumerate(X.items()):
        distinct = cells.dropna().drop_duplicates().infer_objects()
        if len(distinct) and distinct.dtype.kind not in NUMBER_KINDS:
            one_spelling_each = {level_key(cell): label(cell) for cell in distinct}
            categories[place] = Input.category(str(name), sorted(one_spelling_each.values()))
    return categories


def _group_numbers(groups: Groups, rows: int) -> Ints | None:
    """A number for each row's study. Rows without one form a study of their own."""
    if groups is None:
        return None
    if len(groups) != rows:
        raise ValueError(f"There are {len(groups)} groups for {rows} rows.")
    numbers, _ = pd.Series(groups).factorize(use_na_sentinel=False)
    return numbers


def _seed(random_state: RandomState) -> int:
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(SEED_LIMIT))
