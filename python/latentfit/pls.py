"""Partial least squares regression."""

from __future__ import annotations

from typing import Literal

from ._arrays import Floats
from ._regressor import LatentRegressor


class PLS(LatentRegressor):
    """Partial least squares regression for one or many responses.

    The result is that of NIPALS with deflation, run to convergence. X and y are always centred.

    Parameters
    ----------
    n_components : int, optional
        At most min(n_samples - 1, n_features). The default is 10, or as many as the data holds.
    scale : {True, False, "x"}, default True
        Divide the columns of X and y, of neither, or of X alone by their standard deviations.

    Attributes
    ----------
    n_components_ : int
        Components extracted. It is below `n_components`, with a `FitWarning`, if fewer already
        give the least-squares solution.
    n_features_in_ : int
    feature_names_in_, response_names_ : ndarray of objects
        The columns of X and of y, if they had names.

    The other fitted attributes are properties, each with its own description.

    Examples
    --------
    >>> import latentfit as lf
    >>> data = lf.datasets.tecator()
    >>> model = lf.PLS(14).fit(data.X, data.meta["fat"])
    >>> round(model.predict_one(data.X[0]))
    19
    """

    def __init__(self, n_components: int | None = None, scale: bool | Literal["x"] = True) -> None:
        self.n_components = n_components
        self.scale = scale

    @property
    def vip_(self) -> Floats:
        """(n_features,): variable importance in projection. Its mean square is 1.

        Constant columns get 0 and are left out of that mean.
        """
        self._require_fitted()
        return self._model.vip().ravel()
