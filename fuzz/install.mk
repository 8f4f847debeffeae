# `make install`, `uninstall` and `dist`. The Makefile includes this.
#
# The program finds all else beside itself, so it lies in lib/opsieve with links to it in bin, and
# a prefix may be moved as a whole.

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/^\#define OPSIEVE_VERSION "\(.*\)"/\1/p' reports/stored/target.h)
ROOT = $(DESTDIR)$(PREFIX)
PLUGIN_HEADERS := $(wildcard fuzz/targets/plugin/opsieve_*.h)
INSTALLED = "$(ROOT)"/lib/opsieve "$(ROOT)"/share/doc/opsieve "$(ROOT)"/share/man/man1/opsieve.1 \
  "$(ROOT)"/bin/opsieve "$(ROOT)"/bin/opsieve-slurm $(addprefix "$(ROOT)"/include/,$(notdir $(PLUGIN_HEADERS)))

.PHONY: install uninstall dist

# What another version installed goes first, so that none of its harnesses is left to be found.
install: all
	rm -rf $(INSTALLED)
	install -D -t "$(ROOT)"/lib/opsieve $(BUILD)/opsieve $(HARNESSES)
	install -D -m 644 -t "$(ROOT)"/lib/opsieve/gpu $(GPU_CORE) $(STAND_INS)
	$(if $(GGML),ln -s $(GGML) "$(ROOT)"/lib/opsieve/ggml)
	install -D -t "$(ROOT)"/lib/opsieve/slurm fuzz/campaign/slurm/*
	install -D -m 644 -t "$(ROOT)"/lib/opsieve/workers python/workers/*.py
	install -D -m 644 -t "$(ROOT)"/lib/opsieve/seeds corpus/seeds/*
	install -D -m 644 -t "$(ROOT)"/include $(PLUGIN_HEADERS)
	install -D -m 644 -t "$(ROOT)"/share/man/man1 docs/opsieve.1
	install -D -m 644 -t "$(ROOT)"/share/doc/opsieve README.md LICENSE build/NOTICES
	install -D -m 644 -t "$(ROOT)"/share/doc/opsieve/docs docs/*.md docs/*.png
	install -D -m 644 -t "$(ROOT)"/share/doc/opsieve/examples $(wildcard fuzz/targets/examples/*.*)
	install -d "$(ROOT)"/bin
	ln -s ../lib/opsieve/opsieve ../lib/opsieve/slurm/opsieve-slurm "$(ROOT)"/bin

uninstall:
	rm -rf $(INSTALLED)

# The source, with the same bytes each time. An unpacked archive has no git, and needs none.
DIST_FILES = $(if $(wildcard .git),git ls-files -z,find . -name build -prune -o -name __pycache__ -prune \
  -o -path ./reports/latest -prune -o ! -type d -printf '%P\0' | LC_ALL=C sort -z)
DIST_TIME = $(or $(SOURCE_DATE_EPOCH),$(if $(wildcard .git),$(shell git log -1 --format=%ct),$(shell stat -c %Y Makefile)))

dist:
	@mkdir -p build
	$(DIST_FILES) | tar --create --null --files-from - --transform 's,^,opsieve-$(VERSION)/,S' \
	  --owner 0 --group 0 --numeric-owner --mode u+rw,go=rX --mtime @$(DIST_TIME) \
	  --use-compress-program 'gzip -n' --file build/opsieve-$(VERSION).tar.gz
