"""Quanser's QBall 2, through a Stream Server block in its Simulink model."""
