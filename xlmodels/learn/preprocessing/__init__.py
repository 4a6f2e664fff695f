"""What is done to the training rows before a learner sees them."""
