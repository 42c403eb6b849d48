# Each target sets up .venv first: over a sourced ROS 2 if there is one, else with rclpy wheels.
PYTHON ?= python3
BIN := .venv/bin
HAS_ROS := $(shell $(PYTHON) -c "import rclpy" 2>/dev/null && test -n "$$ROS_DISTRO" && echo yes)
READY := .venv/ready-$(if $(HAS_ROS),$(ROS_DISTRO),wheels)
# A sourced ROS 2 brings pytest plug-ins that do not load under a current pytest.
PYTEST := PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 $(BIN)/python -m pytest -p xdist.plugin -p pytest_timeout -n 2

.PHONY: demo test test-slow lint reference

demo: $(READY)
	$(BIN)/neural-ctrl up sim vehicle:=bluerov2 scenario:=rov_helix out:=runs/demo-$$(date +%Y%m%d-%H%M%S)

test: $(READY)-tools
	$(PYTEST) -m "not slow"

test-slow: $(READY)-tools
	$(PYTEST) -m slow

lint: $(READY)-tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: $(READY)
	$(BIN)/python -m neural_ctrl_ros.cli.reference docs/reference.md

$(READY): setup.py
	$(PYTHON) -m venv $(if $(HAS_ROS),--system-site-packages) .venv
	$(BIN)/python -m pip install --quiet --editable ".$(if $(HAS_ROS),,[standalone])"
	touch $@

$(READY)-tools: $(READY)
	$(BIN)/python -m pip install --quiet --editable ".[test,lint]"
	touch $@
