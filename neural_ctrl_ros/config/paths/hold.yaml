shape: hold
duration: 10
