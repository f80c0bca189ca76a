"""The analyst's own model: valued alone, or put to the desk."""

from delphi.valuation.own_model.adoption import adopt
from delphi.valuation.own_model.carrying import carried
from delphi.valuation.own_model.cells import adopt_cells
from delphi.valuation.own_model.valuation import value_model

__all__ = ["adopt", "adopt_cells", "carried", "value_model"]
