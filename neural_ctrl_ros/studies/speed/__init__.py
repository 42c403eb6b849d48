"""The timings of `neural-ctrl speed`. Each ratio is measured side by side, in one run."""
