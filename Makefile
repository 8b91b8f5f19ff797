# `make` builds $(BUILD)/glisk. See docs/internals/development.md for the other targets.
BUILD ?= build
PREFIX ?= /usr/local
PYTHON ?= /usr/bin/python3
CFLAGS ?= -O2 -g
CXXFLAGS ?= $(CFLAGS)
# Each pytest process has a daemon of its own, and llvmpipe has threads of its own, so more would gain little.
TEST_JOBS ?= $(if $(filter 1 2 3,$(shell nproc)),$(shell nproc),4)
TESTS ?= tests
LIBRARIES := libcjson libpng libjpeg libwebp libisal zlib nettle libmicrohttpd stb OpenEXR libzip draco \
	libavformat libavcodec libavutil zimg libseccomp libutf8proc libexif libwebpdemux libzstd assimp tinyobjloader

# These run pkg-config when a recipe needs them, not now: `make test` may have yet to install it.
ALL_LIBRARIES = $(LIBRARIES) libcurl
GLISK_CPPFLAGS = -D_GNU_SOURCE -Iinclude -Irenderer -Ishaders -isystem $(BUILD)/glad/include \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(ALL_LIBRARIES)))
GLISK_CFLAGS = -std=c11 -Wall -Wextra -pthread
GLISK_CXXFLAGS = -std=c++17 -Wall -Wextra -pthread
GLISK_LIBS = -Wl,--as-needed $(shell pkg-config --libs $(ALL_LIBRARIES)) -lmeshoptimizer -lstdc++ -lm -pthread
# One short line for each file made, or with V=1 the command itself.
SAY = $(if $(filter 1,$(V)),,@printf '  %-4s %s\n' $(1) $(@:$(BUILD)/%=%);)
COMPILE = $(call SAY,CC) $(CC) $(GLISK_CPPFLAGS) $(CPPFLAGS) $(GLISK_CFLAGS) $(CFLAGS)
COMPILE_CXX = $(call SAY,CXX) $(CXX) $(GLISK_CPPFLAGS) $(CPPFLAGS) $(GLISK_CXXFLAGS) $(CXXFLAGS)
LINK = $(call SAY,LINK) $(CC) $(CFLAGS) $(LDFLAGS) $(filter-out %.a,$^) $(filter %.a,$^) $(GLISK_LIBS) $(LDLIBS) -o $@

EGL_EXTENSIONS := EGL_EXT_device_base,EGL_EXT_device_drm,EGL_EXT_device_enumeration,EGL_EXT_device_query,EGL_EXT_platform_base,EGL_EXT_platform_device
SHADERS := $(sort $(wildcard shaders/*/*))
CONSOLE_EXAMPLES := docs/examples/showroom.json docs/examples/product.json \
	$(sort $(wildcard server/console/examples/*.json))
LIBRARY_SOURCES := $(wildcard renderer/*/*.c renderer/*/*/*.c)
SHIM_SOURCES := $(wildcard renderer/*/*.cpp renderer/*/*/*.cpp)
SERVER_SOURCES := $(wildcard server/*/*.c)
UNIT_SOURCES := $(wildcard tests/unit/*/test_*.c)
FUZZ_SOURCES := $(wildcard tests/fuzz/*.c)
SOURCES := $(LIBRARY_SOURCES) $(SHIM_SOURCES) $(SERVER_SOURCES) $(UNIT_SOURCES) $(FUZZ_SOURCES)
HEADERS := $(wildcard include/glisk/*.h renderer/*/*.h renderer/*/*/*.h shaders/tables/*.h server/*/*.h tests/*/*.h tests/*/*/*.h)
GLAD_SOURCES := $(BUILD)/glad/src/gl.c $(BUILD)/glad/src/egl.c
UNIT_TESTS := $(UNIT_SOURCES:%.c=$(BUILD)/%)
VERSION := $(shell sed -n 's/.*define GLISK_VERSION "\(.*\)"/\1/p' include/glisk/renderer.h)
SUBMAKE_FLAGS = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: bench soak
.PHONY: all install dist deploy-test clean build-packages packages demo test test-programs test-unit test-python
.PHONY: lint lint-format lint-warnings lint-tidy lint-shaders lint-scripts lint-console
.DELETE_ON_ERROR:

all: $(BUILD)/glisk

$(BUILD)/glisk $(BUILD)/glisk-relocatable: $(SERVER_SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/console.o $(BUILD)/libglisk.a
	$(LINK)

$(BUILD)/libglisk.a: $(LIBRARY_SOURCES:%.c=$(BUILD)/%.o) $(SHIM_SOURCES:%.cpp=$(BUILD)/%.o) \
		$(GLAD_SOURCES:.c=.o) $(BUILD)/shaders.o
	$(call SAY,AR) rm -f $@ && $(AR) rcs $@ $^

$(UNIT_TESTS): %: %.o $(BUILD)/libglisk.a
	$(LINK) -lcmocka
$(BUILD)/tests/unit/server/test_sandbox: $(BUILD)/server/workers/sandbox.o $(BUILD)/server/workers/sandbox_file.o

$(GLAD_SOURCES) &: Makefile
	$(call SAY,GEN) $(PYTHON) -m glad --reproducible --quiet --api gl:core=4.5,egl=1.5 \
		--extensions $(EGL_EXTENSIONS) --out-path $(BUILD)/glad c --loader

# The folders are listed so that removing a shader is noticed too.
$(BUILD)/shaders.c: shaders/embed.sh $(SHADERS) $(sort $(dir $(SHADERS)))
	@mkdir -p $(@D)
	$(call SAY,GEN) sh shaders/embed.sh $(SHADERS) >$@

$(BUILD)/console.c: $(wildcard server/console/*) $(CONSOLE_EXAMPLES)
	@mkdir -p $(@D)
	$(call SAY,GEN) sh server/console/embed.sh $(CONSOLE_EXAMPLES) >$@

$(BUILD)/server/api/openapi.o: $(wildcard server/api/*.json)
$(BUILD)/server/check/check.o: server/check/scenes.json
$(BUILD)/server/report/page.o: $(wildcard server/report/report.* server/report/*.js)
$(BUILD)/server/%.o: GLISK_CFLAGS += -Iserver
$(BUILD)/tests/unit/%.o: GLISK_CFLAGS += -Iserver -Itests/unit/fixtures
$(BUILD)/%.o: %.c | $(GLAD_SOURCES)
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c $< -o $@

$(BUILD)/%.o: %.cpp
	@mkdir -p $(@D)
	$(COMPILE_CXX) -MMD -MP -c $< -o $@

$(BUILD)/%.o: $(BUILD)/%.c
	$(COMPILE) -c $< -o $@

install: $(BUILD)/glisk
	install -D -m 755 $< "$(DESTDIR)$(PREFIX)/bin/glisk"

# Unlike a RUNPATH, an RPATH also holds for the libraries' own libraries.
$(BUILD)/glisk-relocatable: GLISK_LIBS += -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/../lib'

dist: $(BUILD)/glisk-relocatable
	sh deploy/pack.sh $< $(BUILD)/glisk-$(VERSION)-linux-$(shell uname -m).tar.gz

deploy-test: packages
	@sh tests/deploy/install-tools.sh $(BUILD)/deploy-tools
	@$(MAKE) $(SUBMAKE_FLAGS) all
	PATH="$(abspath $(BUILD)/deploy-tools/bin):$$PATH" GLISK_BINARY=$(abspath $(BUILD)/glisk) \
		$(PYTHON) -m pytest -v -o 'python_files=check_*.py' tests/deploy $(PYTEST_FLAGS)

clean:
	rm -rf $(BUILD)

build-packages:
	@sh .ci/install-packages .ci/packages.txt

packages: build-packages
	@sh .ci/install-packages .ci/test-packages.txt

demo: build-packages
	@$(MAKE) $(SUBMAKE_FLAGS) all
	@sh tests/demo.sh $(BUILD)/glisk docs/examples/showroom.json $(BUILD)/demo.png

test: packages
	@$(MAKE) $(SUBMAKE_FLAGS) test-programs
	@$(MAKE) $(SUBMAKE_FLAGS) --keep-going --output-sync test-unit
	@$(MAKE) --no-print-directory test-python

test-programs: $(BUILD)/glisk $(UNIT_TESTS)

# `make unit/test_NAME` runs one, whichever folder holds it.
test-unit: $(addprefix unit/,$(notdir $(UNIT_TESTS)))
$(foreach test,$(UNIT_TESTS),$(eval unit/$(notdir $(test)): $(test)))
$(addprefix unit/,$(notdir $(UNIT_TESTS))):
	@$< 2>&1

test-python: $(BUILD)/glisk
	GLISK_BINARY=$(abspath $<) $(PYTHON) -m pytest -q -n $(TEST_JOBS) --dist loadgroup $(TESTS) $(PYTEST_FLAGS)

include tests/fuzz/fuzz.mk

bench: packages
	@$(MAKE) $(SUBMAKE_FLAGS) all
	@GLISK_BINARY=$(abspath $(BUILD)/glisk) PYTHONPATH=tests $(PYTHON) -u -m bench.run --out $(BUILD)/bench $(BENCH_FLAGS)

soak: packages
	@$(MAKE) $(SUBMAKE_FLAGS) all
	GLISK_BINARY=$(abspath $(BUILD)/glisk) PYTHONPATH=tests $(PYTHON) -u tests/soak/run.py $(SOAK_FLAGS)

lint: packages
	@sh .ci/install-packages .ci/lint-packages.txt
	@$(MAKE) $(SUBMAKE_FLAGS) lint-format lint-warnings lint-tidy lint-shaders lint-scripts lint-console

lint-format:
	clang-format --dry-run -Werror $(SOURCES) $(HEADERS) $(wildcard tests/drivers/*)

lint-warnings:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/lint CFLAGS='-O2 -Werror' CXXFLAGS='-O2 -Werror' test-programs

lint-tidy: $(SOURCES:%=tidy/%)
tidy/%: % | $(GLAD_SOURCES)
	@clang-tidy --quiet $< -- $(GLISK_CPPFLAGS) -Iserver -Itests/unit/fixtures -fno-caret-diagnostics \
		$(if $(filter %.cpp,$<),$(GLISK_CXXFLAGS),$(GLISK_CFLAGS))

lint-shaders:
	sh .ci/lint-shaders $(filter %.comp %.vert %.frag,$(SHADERS))

lint-scripts:
	shellcheck .ci/run .ci/install-packages .ci/lint-shaders $(wildcard deploy/*.sh shaders/*.sh server/*/*.sh tests/*.sh tests/*/*.sh)
	$(PYTHON) -m flake8 tests docs
	$(PYTHON) -m mypy --strict --cache-dir $(BUILD)/mypy docs/examples/client.py

# NODE_PATH lets a Node.js from elsewhere find the modules of Debian's ESLint.
lint-console:
	NODE_PATH=/usr/share/nodejs eslint --format unix server/console server/report

-include $(patsubst %,$(BUILD)/%.d,$(basename $(SOURCES)))
