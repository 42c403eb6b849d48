"""The bridge to PX4, and what rehearses it: PX4 software-in-the-loop, or a stand-in."""
