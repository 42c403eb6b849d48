"""What a control loop was given, step by step, so that a log can be replayed."""
