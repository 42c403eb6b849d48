"""ArduSub, on the vectored frames of the BlueROV2 and the BlueROV2 Heavy."""
