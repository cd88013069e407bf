# Thin wrappers over CMakePresets.json. Each installs the Debian packages that it lacks.

JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
MAKEFLAGS += --no-print-directory

.PHONY: demo test asan tsan depth optimised bench instructions format docs clean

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

clean:
	rm -rf build
