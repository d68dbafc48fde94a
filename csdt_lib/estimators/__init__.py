"""scikit-learn estimators that fit a frozen model."""
