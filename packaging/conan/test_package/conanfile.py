"""Builds and runs the consumer of tests/packaging against the package."""

import os

from conan import ConanFile
from conan.tools.build import can_run
from conan.tools.cmake import CMake, CMakeToolchain, cmake_layout


class SoloConsumer(ConanFile):
    settings = "os", "arch", "compiler", "build_type"
    generators = "CMakeDeps"

    def requirements(self):
        self.requires(self.tested_reference_str)

    def layout(self):
        cmake_layout(self, src_folder="../../../tests/packaging/consumer")

    def generate(self):
        toolchain = CMakeToolchain(self)
        # It would write them beside the consumer's sources.
        toolchain.user_presets_path = False
        if self.dependencies["solo"].options.with_qt:
            toolchain.cache_variables["COMPONENTS"] = "qt"
        toolchain.generate()

    def build(self):
        cmake = CMake(self)
        cmake.configure()
        cmake.build()

    def test(self):
        if can_run(self):
            self.run(os.path.join(self.cpp.build.bindir, "consumer"), env="conanrun")
