# `make fuzz`: builds the libFuzzer targets in $(BUILD)/fuzz, and runs them.
FUZZ_TARGETS ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_SECONDS ?= 60
FUZZ_CC ?= clang
FUZZ_CFLAGS := -O1 -gline-tables-only -fno-omit-frame-pointer -fno-sanitize-recover=all \
	-fsanitize=fuzzer-no-link,address,undefined
FUZZ_LENGTH = $(if $(FUZZ_RUNS),-runs=$(FUZZ_RUNS) -seed=1,-max_total_time=$(FUZZ_SECONDS))
FUZZ_PROGRAMS := $(FUZZ_TARGETS:%=$(BUILD)/tests/fuzz/fuzz_%)
# Nothing that needs a device or a socket.
FUZZED_SOURCES := $(filter-out tests/fuzz/fuzz_%,$(FUZZ_SOURCES)) $(SHIM_SOURCES) \
	$(filter $(foreach folder,assets base request scene sweep,renderer/$(folder)/%),$(LIBRARY_SOURCES))

.PHONY: fuzz fuzz-programs fuzz-seeds

fuzz: packages
	@sh .ci/install-packages .ci/fuzz-packages.txt
	@$(MAKE) $(SUBMAKE_FLAGS) BUILD=$(BUILD)/fuzz CC='$(FUZZ_CC)' CXX='$(FUZZ_CC)' CFLAGS='$(FUZZ_CFLAGS)' \
		CXXFLAGS='$(FUZZ_CFLAGS)' fuzz-programs fuzz-seeds
	@$(MAKE) $(SUBMAKE_FLAGS) BUILD=$(BUILD)/fuzz $(FUZZ_TARGETS:%=fuzz-run/%)

fuzz-programs: $(FUZZ_PROGRAMS)

fuzz-seeds:
	@PYTHONPATH=tests $(PYTHON) tests/fuzz/seeds.py $(BUILD)/seeds

fuzz-run/%:
	@sh tests/fuzz/run.sh $(BUILD) $* $(FUZZ_LENGTH)

$(BUILD)/libfuzzed.a: $(patsubst %,$(BUILD)/%.o,$(basename $(FUZZED_SOURCES)))
	$(call SAY,AR) rm -f $@ && $(AR) rcs $@ $^

# libFuzzer refers to the mutator only weakly, which would not draw it out of the archive.
$(FUZZ_PROGRAMS): %: %.o $(BUILD)/tests/fuzz/mutator.o $(BUILD)/libfuzzed.a
	$(LINK) -fsanitize=fuzzer -fsanitize-link-c++-runtime
