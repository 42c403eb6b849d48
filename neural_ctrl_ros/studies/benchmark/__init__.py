"""Every controller on every scenario, with confidence intervals."""
