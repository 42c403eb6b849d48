# Each target sets up .venv first: over a sourced ROS 2 if there is one, else with rclpy wheels.
PYTHON ?= python3
BIN := .venv/bin
HAS_ROS := $(shell $(PYTHON) -c "import rclpy" 2>/dev/null && test -n "$$ROS_DISTRO" && echo yes)
READY := .venv/ready-$(if $(HAS_ROS),$(ROS_DISTRO),wheels)
# A sourced ROS 2 brings pytest plug-ins that do not load under a current pytest.
PYTEST := PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 $(BIN)/python -m pytest -p xdist.plugin -p pytest_timeout -n 2

.PHONY: demo test test-slow test-gazebo gazebo lint reference gains

demo: $(READY)
	$(BIN)/neural-ctrl up sim vehicle:=bluerov2 scenario:=rov_helix out:=runs/demo-$$(date +%Y%m%d-%H%M%S)

test: $(READY)-tools
	$(PYTEST) -m "not slow and not gazebo"

test-slow: $(READY)-tools
	$(PYTEST) -m "slow and not gazebo"

test-gazebo: gazebo $(READY)-tools
	$(PYTEST) -m gazebo test/gazebo

# Unless one is found, installs Gazebo in .venv/gazebo with micromamba.
gazebo: $(READY)
	$(BIN)/python -m neural_ctrl_ros.bridges.gazebo.installation

lint: $(READY)-tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: $(READY)
	$(BIN)/python -m neural_ctrl_ros.cli.reference docs/reference.md

# Retunes every shipped gains file; `make -j2 gains` does two at a time. It goes on from where it
# was stopped. Delete $(GAINS) to start again.
GAINS ?= runs/gains
gains: $(READY)
	stages=$$($(BIN)/python -m neural_ctrl_ros.studies.tuning.shipped) && \
	echo "$$stages" | while read -r pairs; do \
		$(MAKE) $$(printf '$(GAINS)/%s.shipped ' $$pairs) </dev/null || exit; \
	done

$(GAINS)/%.shipped:
	test -f $(GAINS)/$*.yaml || $(BIN)/neural-ctrl tune --vehicle $(*D) --controller $(*F) \
		--jobs 1 $(TUNE) --out $(GAINS)/$*.yaml
	install -D -m 644 $(GAINS)/$*.yaml neural_ctrl_ros/config/gains/$*.yaml
	touch $@

$(READY): setup.py
	$(PYTHON) -m venv $(if $(HAS_ROS),--system-site-packages) .venv
	$(BIN)/python -m pip install --quiet --editable ".[$(if $(HAS_ROS),studies,standalone)]"
	touch $@

$(READY)-tools: $(READY)
	$(BIN)/python -m pip install --quiet --editable ".[test,lint]"
	touch $@
