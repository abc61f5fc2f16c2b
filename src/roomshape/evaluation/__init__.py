"""Scores of predictions against labels."""

from roomshape.evaluation.predictors import ModelPredictor, Predictor
from roomshape.evaluation.report import Report
from roomshape.evaluation.run import evaluate
from roomshape.evaluation.saved import SavedPredictions, hard_subset

__all__ = ["ModelPredictor", "Predictor", "Report", "SavedPredictions", "evaluate", "hard_subset"]
