# Thin wrappers over CMakePresets.json. Each installs the Debian packages that it lacks.

JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
MAKEFLAGS += --no-print-directory

.PHONY: demo test asan tsan depth optimised portability bench instructions format docs site clean
.PHONY: cobalt wasm

demo:
	@tools/install-packages demo
	cmake --preset demo --log-level=WARNING
	cmake --build --preset demo -j $(JOBS)
	build/demo/bin/solo-sync

test asan tsan depth optimised:
	@tools/install-packages $(if $(filter test,$@),test,ci)
	cmake --preset $@
	cmake --build --preset $@ -j $(JOBS)
	ctest --preset $@ -j $(JOBS)

portability:
	JOBS=$(JOBS) tools/portability
	$(MAKE) wasm

# These two take from conda-forge what Debian 12 lacks.
cobalt wasm:
	@tools/install-packages $(if $(filter wasm,$@),wasm,ci)
	@tools/install-program $(if $(filter wasm,$@),emscripten,libboost-devel)
	cmake --preset $@ --log-level=WARNING
	cmake --build --preset $@ -j $(JOBS)
	ctest --preset $@ -j $(JOBS)

bench:
	@tools/install-packages bench
	cmake --preset bench
	cmake --build --preset bench -j $(JOBS)

instructions:
	@tools/install-packages bench
	cmake --preset bench
	cmake --build --preset bench -j $(JOBS) --target solo-bench
	bench/instructions build/bench/bin/solo-bench

format:
	@tools/install-packages format
	tools/list-sources | xargs -0 clang-format-19 -i

docs:
	python3 tools/snippets.py --write

# tools/site finishes Doxygen's HTML, so the version is fixed.
doxygen = doxygen=1.18.0
lychee = lychee=0.23.0
site: export PATH := $(CURDIR)/build/tools/$(doxygen)/bin:$(CURDIR)/build/tools/$(lychee)/bin:$(PATH)
site:
	@tools/install-packages site
	@tools/install-program $(doxygen)
	@tools/install-program $(lychee)
	python3 -B tests/site/tool_test.py -q
	python3 -B tools/site/build.py

clean:
	rm -rf build
