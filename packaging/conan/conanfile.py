"""The Conan 2 recipe of the checkout that it is in: conan create packaging/conan"""

import re
from pathlib import Path

from conan import ConanFile
from conan.tools.build import check_min_cppstd
from conan.tools.cmake import CMake, CMakeDeps, CMakeToolchain, cmake_layout
from conan.tools.files import copy, load, rmdir

required_conan_version = ">=2.0"


class Solo(ConanFile):
    name = "solo"
    description = "Controllers that own a state and run cancellable coroutine jobs"
    license = "MIT"
    topics = ("coroutines", "cancellation", "structured-concurrency")
    package_type = "library"

    settings = "os", "arch", "compiler", "build_type"
    options = {"shared": [True, False], "with_qt": [True, False]}
    default_options = {"shared": False, "with_qt": False}

    @property
    def _checkout(self):
        return Path(self.recipe_folder).parents[1]

    def set_version(self):
        project = (self._checkout / "CMakeLists.txt").read_text(encoding="utf-8")
        self.version = re.search(r"project\(solo\s+VERSION (\S+)", project)[1]

    def export_sources(self):
        for pattern in (
            "CMakeLists.txt", "LICENSE", "cmake/*", "include/*", "src/*",
            "packaging/cpack.cmake", "tools/gdb/*.py",
        ):
            copy(self, pattern, self._checkout, self.export_sources_folder)

    def requirements(self):
        if self.options.with_qt:
            self.requires("qt/[>=6.4 <7]", transitive_headers=True, transitive_libs=True)

    def validate(self):
        if self.settings.get_safe("compiler.cppstd"):
            check_min_cppstd(self, 20)

    def layout(self):
        cmake_layout(self)

    def generate(self):
        toolchain = CMakeToolchain(self)
        toolchain.cache_variables.update(
            SOLO_BUILD_TESTS=False,
            SOLO_BUILD_EXAMPLES=False,
            SOLO_WITH_LINT=False,
            SOLO_WITH_QT=bool(self.options.with_qt),
        )
        toolchain.generate()
        CMakeDeps(self).generate()

    def build(self):
        cmake = CMake(self)
        cmake.configure()
        # By name, so that a Qt that was not found is an error and not a smaller package.
        cmake.build(target="solo_qt" if self.options.with_qt else "solo")

    def package(self):
        CMake(self).install()
        package = Path(self.package_folder)
        copy(self, "LICENSE", self.source_folder, package / "licenses")
        rmdir(self, package / "share" / "doc")

    def package_info(self):
        # solo's own CMake package is used, since it also knows what each compiler needs.
        self.cpp_info.set_property("cmake_find_mode", "none")
        self.cpp_info.builddirs = ["lib/cmake/solo"]

        # For the other build systems.
        self.cpp_info.libs = ["solo_qt", "solo"] if self.options.with_qt else ["solo"]
        if self.settings.os in ("Linux", "FreeBSD"):
            self.cpp_info.system_libs = ["pthread"]
        if self.settings.os == "Windows" and self.options.shared:
            self.cpp_info.defines = ["SOLO_DLL"]
        pkg_config = load(self, Path(self.package_folder, "lib", "pkgconfig", "solo.pc"))
        if "-fexperimental-library" in pkg_config:
            self.cpp_info.cxxflags = ["-fexperimental-library"]
