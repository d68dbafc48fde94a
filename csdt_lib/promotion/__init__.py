"""Champion and challenger: whether tonight's model goes live."""
