"""The reference governor, the supervisor and the authority of a law."""
