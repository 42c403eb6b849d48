"""One module for each stack, named as the stack is. Each defines `STACK`."""
