# A thin front for meson.build.
BUILD ?= build
PREFIX ?= /usr/local
# Debian's, which has the pytest that `make test` installs.
PYTHON ?= /usr/bin/python3
MESON_OPTIONS ?=
export BUILD

.PHONY: all demo test test-full test-lab lint fuzz stress bench install uninstall deb portable clean

all: $(BUILD)/build.ninja
	@ninja -C $(BUILD)

$(BUILD)/build.ninja:
	@meson setup $(BUILD) $(MESON_OPTIONS) || { scripts/packages check build; exit 1; }

demo:
	@scripts/packages install build
	@$(MAKE) --no-print-directory all
	$(CC) -O2 -g examples/demo.c -o $(BUILD)/demo
	$(BUILD)/glheap record -o $(BUILD)/demo.glh -- $(BUILD)/demo
	$(BUILD)/glheap report $(BUILD)/demo.glh

# Configured again, since cmocka or Valgrind may have come since the last time.
define run_tests
	@$(MAKE) --no-print-directory $(BUILD)/build.ninja
	@meson configure --clearcache $(BUILD) && ninja -C $(BUILD) reconfigure >/dev/null
	@ninja -C $(BUILD) all unit-tests
	@$(PYTHON) -m pytest $(1)
endef

test:
	@scripts/packages install build test
	$(call run_tests,-m 'not full' $(TESTS))

test-full:
	$(call run_tests,$(TESTS))

test-lab:
	@scripts/packages install build test lab
	@tests/lab/build
	$(call run_tests,tests/lab $(TESTS))

lint: all
	scripts/lint
	scripts/lint-page

fuzz:
	tests/fuzz/run

stress: all
	STRESS_SEEDS=$${STRESS_SEEDS:-1-300} STRESS_STEPS=$${STRESS_STEPS:-2000} \
		$(PYTHON) -m pytest tests/record/test_stress.py

bench: all
	@for benchmark in $$(grep -l __main__ bench/*.py); do $(PYTHON) $$benchmark || exit; done

install: all
	DESTDIR="$(DESTDIR)" packaging/install "$(BUILD)" "$(PREFIX)"

uninstall: all
	DESTDIR="$(DESTDIR)" packaging/install --remove "$(BUILD)" "$(PREFIX)"

deb: all
	packaging/build-deb "$(BUILD)"

portable:
	@scripts/packages install build
	packaging/build-portable "$(BUILD)"

clean:
	rm -rf $(BUILD) build-fuzz
