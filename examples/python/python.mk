.PHONY: lint-python test-python
lint: lint-python
test: test-python

PYTHON_STUBS = examples/python/cupper/v1/cupper_pb2.py

$(PYTHON_STUBS): proto/cupper/v1/cupper.proto $(VENV)/ready
	PATH="$(abspath $(VENV))/bin:$$PATH" python -m grpc_tools.protoc -I proto $< \
	  $(foreach kind,python grpc_python mypy mypy_grpc,--$(kind)_out=examples/python)

lint-python: $(PYTHON_STUBS)
	$(VENV)/bin/ruff check --no-cache examples/python/*.py
	$(VENV)/bin/ruff format --no-cache --check examples/python/*.py
	MYPYPATH=examples/python $(VENV)/bin/mypy --strict --follow-imports silent --cache-dir target/mypy examples/python/batch.py

test-python: test-rust $(PYTHON_STUBS)
	$(VENV)/bin/python -m unittest discover --start-directory examples/python
