bin_PROGRAMS = hotline
noinst_LIBRARIES = libcore.a libui.a
# Append, as some ar programs replace a member by another of the same name.
ARFLAGS = cq

AM_CPPFLAGS = -D_GNU_SOURCE -D_DARWIN_C_SOURCE -I$(srcdir)/src -I$(srcdir) -I$(srcdir)/tests \
	$(CORE_CFLAGS) $(CURSES_CFLAGS) $(CMOCKA_CFLAGS)
AM_CFLAGS = -std=c11 $(WARNING_FLAGS) $(SANITIZER_FLAGS)

hotline_SOURCES = src/main.c
hotline_LDADD = libui.a libcore.a $(CORE_LIBS) $(CURSES_LIBS)

libcore_a_SOURCES = \
	src/analysis/analysis.c src/analysis/analysis.h \
	src/analysis/breakdown.c src/analysis/breakdown.h \
	src/analysis/bucket.c src/analysis/bucket.h \
	src/analysis/caller_shares.c src/analysis/caller_shares.h \
	src/analysis/charges.c src/analysis/charges.h \
	src/analysis/classify.c src/analysis/classify.h \
	src/analysis/classify/classification.h \
	src/analysis/classify/clues.c \
	src/analysis/classify/flat.c \
	src/analysis/classify/imports.c \
	src/analysis/classify/lines.c \
	src/analysis/classify/lookup.c src/analysis/classify/lookup.h \
	src/analysis/classify/other_clues.c \
	src/analysis/classify/parked.c \
	src/analysis/classify/pattern_set.c src/analysis/classify/pattern_set.h \
	src/analysis/classify/reasons.c src/analysis/classify/reasons.h \
	src/analysis/classify/rule.h \
	src/analysis/classify/rule_file.c \
	src/analysis/classify/samples.c \
	src/analysis/classify/witnesses.c \
	src/analysis/findings.c src/analysis/findings.h \
	src/analysis/findings/caveats.c \
	src/analysis/findings/children.c src/analysis/findings/children.h \
	src/analysis/findings/counters.c \
	src/analysis/findings/digest.c src/analysis/findings/digest.h \
	src/analysis/findings/doubts.c src/analysis/findings/doubts.h \
	src/analysis/findings/general.c \
	src/analysis/findings/gpu.c \
	src/analysis/findings/operations.c \
	src/analysis/findings/python_advice.c \
	src/analysis/findings/python_wording.c src/analysis/findings/python_wording.h \
	src/analysis/findings/remarks.c \
	src/analysis/findings/situation.c src/analysis/findings/situation.h \
	src/analysis/findings/verdict.c \
	src/analysis/findings/wording.c src/analysis/findings/wording.h \
	src/analysis/landing.c \
	src/analysis/limit.h \
	src/analysis/operations.c src/analysis/operations.h \
	src/analysis/outermost.c src/analysis/outermost.h \
	src/analysis/own_callers.c src/analysis/own_callers.h \
	src/analysis/rules.c src/analysis/rules.h \
	src/analysis/run.c src/analysis/run.h \
	src/analysis/severity.c src/analysis/severity.h \
	src/analysis/tally.c src/analysis/tally.h \
	src/analysis/timeline.c src/analysis/timeline.h \
	src/base/amount.c src/base/amount.h \
	src/base/arena.c src/base/arena.h \
	src/base/array.c src/base/array.h \
	src/base/atomic_file.c src/base/atomic_file.h \
	src/base/buffer.c src/base/buffer.h \
	src/base/embedded.c src/base/embedded.h \
	src/base/error.c src/base/error.h \
	src/base/hash.c src/base/hash.h \
	src/base/memory.c src/base/memory.h \
	src/base/path.c src/base/path.h \
	src/base/progress.c src/base/progress.h \
	src/base/regex.c src/base/regex.h \
	src/base/span.c src/base/span.h \
	src/base/status.h \
	src/base/string_pool.c src/base/string_pool.h \
	src/base/text.c src/base/text.h \
	src/base/text_diff.c src/base/text_diff.h \
	src/calls/bottom_up.c \
	src/calls/call_text.c src/calls/call_text.h \
	src/calls/edge_relatives.c \
	src/calls/matches.c src/calls/matches.h \
	src/calls/places.c src/calls/places.h \
	src/calls/relatives.c src/calls/relatives.h \
	src/calls/scaffolding.c src/calls/scaffolding.h \
	src/calls/short_name.c src/calls/short_name.h \
	src/calls/subject.c src/calls/subject.h \
	src/calls/top_down.c \
	src/calls/tree.c src/calls/tree.h \
	src/cli/arguments.c src/cli/arguments.h \
	src/cli/choices.c src/cli/choices.h \
	src/cli/commands.c src/cli/commands.h \
	src/cli/completion.c src/cli/completion.h \
	src/cli/config.c src/cli/config.h \
	src/cli/diff_command.c \
	src/cli/help.c src/cli/help.h \
	src/cli/merge_command.c \
	src/cli/option_table.c src/cli/option_table.h \
	src/cli/option_values.c src/cli/option_values.h \
	src/cli/options.c src/cli/options.h \
	src/cli/record_command.c src/cli/record_command.h \
	src/cli/report_command.c \
	src/cli/scope.c \
	src/cli/sides.c src/cli/sides.h \
	src/cli/table_options.c src/cli/table_options.h \
	src/cli/workspace.c src/cli/workspace.h \
	src/compare/caveats.c \
	src/compare/clues.c src/compare/clues.h \
	src/compare/comparison.c src/compare/comparison.h \
	src/compare/gates.c src/compare/gates.h \
	src/compare/highlights.c src/compare/highlights.h \
	src/compare/match.h \
	src/compare/match_files.c \
	src/compare/match_functions.c \
	src/compare/match_lines.c \
	src/compare/match_shifts.c \
	src/compare/matching.c src/compare/matching.h \
	src/compare/measure.c src/compare/measure.h \
	src/compare/neighbours.c src/compare/neighbours.h \
	src/compare/noise.c src/compare/noise.h \
	src/compare/pairing.c src/compare/pairing.h \
	src/compare/side.c src/compare/side.h \
	src/compare/story.c src/compare/story.h \
	src/compare/texts.c src/compare/texts.h \
	src/input/decoder.c src/input/decoder.h \
	src/input/input.c src/input/input.h \
	src/input/json.c src/input/json.h \
	src/input/json_find.c src/input/json_find.h \
	src/input/json_mend.c src/input/json_mend.h \
	src/input/json_scan.c src/input/json_scan.h \
	src/input/limits.h \
	src/input/stream.c src/input/stream.h \
	src/model/builder.c src/model/builder.h \
	src/model/builder_figures.c \
	src/model/builder_state.h \
	src/model/copy.c src/model/copy.h \
	src/model/freeze.c src/model/freeze.h \
	src/model/mean.c src/model/mean.h \
	src/model/merge.c src/model/merge.h \
	src/model/metric.c src/model/metric.h \
	src/model/profile.c src/model/profile.h \
	src/readers/callgrind/call_cycles.c src/readers/callgrind/call_cycles.h \
	src/readers/callgrind/callgrind.c \
	src/readers/callgrind/callgrind_names.c src/readers/callgrind/callgrind_names.h \
	src/readers/collapsed/collapsed.c \
	src/readers/collapsed/period.c src/readers/collapsed/period.h \
	src/readers/collapsed/probe.c src/readers/collapsed/probe.h \
	src/readers/collapsed/spellings.c src/readers/collapsed/spellings.h \
	src/readers/collapsed/stacks.c src/readers/collapsed/stacks.h \
	src/readers/collapsed/syntax.c src/readers/collapsed/syntax.h \
	src/readers/common/bytes.h \
	src/readers/common/code_kind.c src/readers/common/code_kind.h \
	src/readers/common/csv.c src/readers/common/csv.h \
	src/readers/common/log_lines.c src/readers/common/log_lines.h \
	src/readers/common/note.c src/readers/common/note.h \
	src/readers/common/spelt_number.c src/readers/common/spelt_number.h \
	src/readers/common/stack_tree.c src/readers/common/stack_tree.h \
	src/readers/cpuprofile.c \
	src/readers/gecko/gecko.c \
	src/readers/gecko/gecko_states.c src/readers/gecko/gecko_states.h \
	src/readers/gecko/gecko_tables.c src/readers/gecko/gecko_tables.h \
	src/readers/line_profiler/line_profiler.c \
	src/readers/line_profiler/line_timings.c src/readers/line_profiler/line_timings.h \
	src/readers/line_profiler/lprof.c \
	src/readers/line_profiler/pickle.c src/readers/line_profiler/pickle.h \
	src/readers/load.c src/readers/load.h \
	src/readers/memray_csv.c \
	src/readers/operations/op_jsonl.c \
	src/readers/operations/op_records.c \
	src/readers/operations/op_report.c \
	src/readers/operations/operation_records.c src/readers/operations/operation_records.h \
	src/readers/perf_script/perf_script.c \
	src/readers/perf_script/perf_syntax.c src/readers/perf_script/perf_syntax.h \
	src/readers/pprof/document.c src/readers/pprof/document.h \
	src/readers/pprof/locations.c src/readers/pprof/locations.h \
	src/readers/pprof/pprof.c \
	src/readers/pprof/probe.c src/readers/pprof/probe.h \
	src/readers/pprof/schema.h \
	src/readers/pprof/types.c src/readers/pprof/types.h \
	src/readers/pprof/wire.c src/readers/pprof/wire.h \
	src/readers/pstats/marshal.c src/readers/pstats/marshal.h \
	src/readers/pstats/pstats.c \
	src/readers/pstats/pstats_entry.c src/readers/pstats/pstats_entry.h \
	src/readers/pstats/pstats_lines.c src/readers/pstats/pstats_lines.h \
	src/readers/pstats/pstats_text.c \
	src/readers/reader.h \
	src/readers/reader_list.h \
	src/readers/scalene/python_scopes.c src/readers/scalene/python_scopes.h \
	src/readers/scalene/scalene.c src/readers/scalene/scalene.h \
	src/readers/scalene/scalene_functions.c \
	src/readers/scalene/scalene_lines.c \
	src/readers/scalene/scalene_stacks.c \
	src/readers/speedscope.c \
	src/readers/trace_event/trace.h \
	src/readers/trace_event/trace_event.c \
	src/readers/trace_event/trace_events.c \
	src/readers/trace_event/trace_gpu.c \
	src/readers/trace_event/trace_labels.c \
	src/readers/trace_event/trace_play.c \
	src/readers/unreadable.c src/readers/unreadable.h \
	src/readers/vm_report.c \
	src/record/files.c src/record/files.h \
	src/record/job.c src/record/job.h \
	src/record/naming.c src/record/naming.h \
	src/record/process.c src/record/process.h \
	src/record/program.c src/record/program.h \
	src/record/record.c src/record/record.h \
	src/record/recorders.c src/record/recorders.h \
	src/record/request.c src/record/request.h \
	src/record/snapshot.c src/record/snapshot.h \
	src/record/staging.c src/record/staging.h \
	src/report/csv.c src/report/csv.h \
	src/report/datum.c src/report/datum.h \
	src/report/diff_json.c \
	src/report/diff_markdown.c \
	src/report/diff_report.c src/report/diff_report.h \
	src/report/diff_text.c \
	src/report/gate.c src/report/gate.h \
	src/report/grid.c src/report/grid.h \
	src/report/json_report.c \
	src/report/json_table.c src/report/json_table.h \
	src/report/json_writer.c src/report/json_writer.h \
	src/report/load_table.c src/report/load_table.h \
	src/report/markdown.c src/report/markdown.h \
	src/report/markdown_report.c \
	src/report/page.c src/report/page.h \
	src/report/report.c src/report/report.h \
	src/report/share_table.c src/report/share_table.h \
	src/report/summary.c src/report/summary.h \
	src/report/text_layout.c src/report/text_layout.h \
	src/report/text_report.c \
	src/report/text_table.c src/report/text_table.h \
	src/source/file_text.c src/source/file_text.h \
	src/source/finder.c src/source/finder.h \
	src/source/fit.c src/source/fit.h \
	src/source/folder.c src/source/folder.h \
	src/source/git.c src/source/git.h \
	src/source/libraries.c src/source/libraries.h \
	src/source/outline.c src/source/outline.h \
	src/source/ownership.c src/source/ownership.h \
	src/source/sources.c src/source/sources.h \
	src/source/tails.c src/source/tails.h \
	src/tables/cost_columns.c src/tables/cost_columns.h \
	src/tables/counter_tables.c \
	src/tables/diff_bucket_table.c \
	src/tables/diff_code_tables.c \
	src/tables/diff_columns.c src/tables/diff_columns.h \
	src/tables/diff_named_tables.c \
	src/tables/diff_tables.h \
	src/tables/family_table.c \
	src/tables/file_table.c \
	src/tables/function_table.c \
	src/tables/hotspot_table.c \
	src/tables/leak_table.c \
	src/tables/line_table.c \
	src/tables/listing.c src/tables/listing.h \
	src/tables/memory_table.c src/tables/memory_table.h \
	src/tables/operation_table.c \
	src/tables/run_cells.h \
	src/tables/run_tables.h \
	src/tables/short_names.c src/tables/short_names.h \
	src/tables/table.c src/tables/table.h \
	src/tables/thread_table.c \
	src/tables/value.c src/tables/value.h \
	src/writers/collapsed_writer.c \
	src/writers/pprof_writer.c \
	src/writers/protobuf.c src/writers/protobuf.h \
	src/writers/pstats_rows.c src/writers/pstats_rows.h \
	src/writers/pstats_writer.c \
	src/writers/samples.c src/writers/samples.h \
	src/writers/spelling.c src/writers/spelling.h \
	src/writers/writer.c src/writers/writer.h

libui_a_SOURCES = \
	ui/action.h \
	ui/app.c ui/app.h \
	ui/calls/calls_pane.c \
	ui/calls/following.c ui/calls/following.h \
	ui/calls/relatives_form.c ui/calls/relatives_form.h \
	ui/calls/rows.c ui/calls/rows.h \
	ui/calls/tree_form.c ui/calls/tree_form.h \
	ui/canvas.c ui/canvas.h \
	ui/carry.c ui/carry.h \
	ui/chrome.h \
	ui/commands.c ui/commands.h \
	ui/compare/change_bars.c \
	ui/compare/change_views.c \
	ui/compare/changes_pane.c \
	ui/compare/comparing.c ui/compare/comparing.h \
	ui/compare/facing.c ui/compare/facing.h \
	ui/compare/facing_lines.c ui/compare/facing_lines.h \
	ui/compare/panes.h \
	ui/compare/two_sources.c \
	ui/editor.c ui/editor.h \
	ui/event.c ui/event.h \
	ui/explorer.c ui/explorer.h \
	ui/explorer_state.h \
	ui/flame/blocks.c ui/flame/blocks.h \
	ui/flame/details.c \
	ui/flame/flame.c ui/flame/flame.h \
	ui/flame/flame_pane.c \
	ui/flame/paint.c ui/flame/paint.h \
	ui/footer.c \
	ui/header.c \
	ui/input.c \
	ui/keymap.c ui/keymap.h \
	ui/layout.c ui/layout.h \
	ui/memory/changed_memory_view.c \
	ui/memory/footprint.c ui/memory/footprint.h \
	ui/memory/memory_view.c \
	ui/palette.c ui/palette.h \
	ui/pane.h \
	ui/panes/advice_pane.c \
	ui/panes/bars_pane.c \
	ui/panes/help_pane.c \
	ui/panes/panes.h \
	ui/panes/source_pane.c \
	ui/panes/table_pane.c ui/panes/table_pane.h \
	ui/panes/table_views.c \
	ui/pattern.c ui/pattern.h \
	ui/progress.c \
	ui/requests.c \
	ui/screen.c \
	ui/signals.c ui/signals.h \
	ui/style.c ui/style.h \
	ui/terminal.c ui/terminal.h \
	ui/theme.c ui/theme.h \
	ui/threads/thread_rows.c ui/threads/thread_rows.h \
	ui/threads/threads_view.c \
	ui/view_list.h \
	ui/watch.c ui/watch.h \
	ui/widgets/bar.c ui/widgets/bar.h \
	ui/widgets/cell.c ui/widgets/cell.h \
	ui/widgets/code.c ui/widgets/code.h \
	ui/widgets/columns.c ui/widgets/columns.h \
	ui/widgets/cursor.c ui/widgets/cursor.h \
	ui/widgets/gutter.c ui/widgets/gutter.h \
	ui/widgets/prose.c ui/widgets/prose.h \
	ui/widgets/syntax.c ui/widgets/syntax.h \
	ui/widgets/table_view.c ui/widgets/table_view.h

# Files compiled into the binary.

EMBEDDED_FILES = \
	src/rules/arrays.rules \
	src/rules/gpu.rules \
	src/rules/interpreter.rules \
	src/rules/other.rules \
	src/rules/releasing.rules \
	src/rules/standard.rules \
	src/rules/waits.rules \
	src/source/go-standard.txt \
	src/source/python-packages.txt \
	src/source/python-standard-inner.txt \
	src/source/python-standard.txt \
	themes/colour-blind.theme \
	themes/dark.theme \
	themes/default.theme \
	themes/light.theme \
	themes/monochrome.theme \
	python/hotline/__init__.py \
	python/hotline/_meter.py \
	python/hotline/_operations.py \
	python/hotline/_profiles.py \
	python/hotline/_tally.py \
	src/record/launcher.py \
	src/record/sampler.py \
	sample-profiles/shop/before/scalene.json.gz \
	sample-profiles/shop/after/scalene.json.gz

nodist_libcore_a_SOURCES = embedded.c
CLEANFILES = embedded.c

embedded.c: $(EMBEDDED_FILES) build-aux/hotline-embed Makefile
	$(AM_V_GEN)$(SHELL) $(srcdir)/build-aux/hotline-embed $(srcdir) $(EMBEDDED_FILES) >$@.new
	$(AM_V_at)mv $@.new $@

# Tests. Each C test is one file, named as its program.

C_TESTS = \
	tests/screens/calls_and_flame_test \
	tests/screens/compare_test \
	tests/screens/explorer_test \
	tests/screens/memory_and_threads_test \
	tests/screens/monkey_test \
	tests/screens/source_test \
	tests/unit/base_test \
	tests/unit/callgrind_test \
	tests/unit/calls_test \
	tests/unit/choices_test \
	tests/unit/classify_test \
	tests/unit/collapsed_test \
	tests/unit/cpuprofile_test \
	tests/unit/gecko_test \
	tests/unit/input_test \
	tests/unit/json_test \
	tests/unit/keymap_test \
	tests/unit/load_test \
	tests/unit/merge_test \
	tests/unit/mutation_test \
	tests/unit/operations_test \
	tests/unit/own_callers_test \
	tests/unit/ownership_test \
	tests/unit/perf_script_test \
	tests/unit/pprof_test \
	tests/unit/record_test \
	tests/unit/remarks_test \
	tests/unit/rules_test \
	tests/unit/scalene_test \
	tests/unit/severity_test \
	tests/unit/sources_test \
	tests/unit/speedscope_test \
	tests/unit/stack_writers_test \
	tests/unit/text_diff_test \
	tests/unit/theme_test \
	tests/unit/trace_event_test \
	tests/unit/verdict_test

PYTHON_TESTS = \
	tests/cli/classification_test.py \
	tests/cli/config_test.py \
	tests/cli/diff_rules_test.py \
	tests/cli/diff_test.py \
	tests/cli/hostile_text_test.py \
	tests/cli/limits_test.py \
	tests/cli/line_profiler_test.py \
	tests/cli/memray_test.py \
	tests/cli/merge_command_test.py \
	tests/cli/operations_test.py \
	tests/cli/options_test.py \
	tests/cli/pstats_test.py \
	tests/cli/pstats_writer_test.py \
	tests/cli/python_module_test.py \
	tests/cli/record_test.py \
	tests/cli/report_forms_test.py \
	tests/cli/report_test.py \
	tests/cli/saved_forms_test.py \
	tests/cli/vm_report_test.py \
	tests/install/quickstart_test.py \
	tests/terminal/devices_test.py \
	tests/terminal/editor_test.py \
	tests/terminal/reload_test.py \
	tests/terminal/signals_test.py \
	tests/terminal/start_test.py \
	tests/terminal/thrift_test.py

libsupport_a_SOURCES = \
	tests/support/conclusion.c tests/support/conclusion.h \
	tests/support/exercise.c tests/support/exercise.h \
	tests/support/profile_checks.c tests/support/profile_checks.h \
	tests/support/scratch_folder.c tests/support/scratch_folder.h \
	tests/support/screen.c tests/support/screen.h \
	tests/support/testing.c tests/support/testing.h

if HAVE_CMOCKA
check_LIBRARIES = libsupport.a
check_PROGRAMS = $(C_TESTS)
else
check-local:
	@echo "The C tests need cmocka: install it and run configure again." >&2; exit 1
endif

LDADD = libsupport.a $(hotline_LDADD) $(CMOCKA_LIBS)
TESTS = $(check_PROGRAMS) $(PYTHON_TESTS)
TEST_EXTENSIONS = .py
AM_TESTS_ENVIRONMENT = export HOTLINE_TOP='$(abs_srcdir)' HOTLINE='$(abs_builddir)/hotline' \
	CMOCKA_MESSAGE_OUTPUT=TAP;
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh
PY_LOG_DRIVER = $(LOG_DRIVER)
PY_LOG_COMPILER = $(PYTHON) $(srcdir)/tests/support/run-tap

# What is installed beside the binary. configure leaves pythonmoduledir empty without a Python.

dist_man_MANS = doc/hotline.1
doc_DATA = $(srcdir)/doc/*.md
picturesdir = $(docdir)/pictures
pictures_DATA = $(srcdir)/doc/pictures/*.svg

themesdir = $(pkgdatadir)/themes
themes_DATA = $(srcdir)/themes/*.theme
rulesdir = $(pkgdatadir)/rules
rules_DATA = $(srcdir)/src/rules/*.rules
pythonmodule_DATA = $(srcdir)/python/hotline/*.py python/hotline/py.typed

bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
zshcompletion_DATA = completions/_hotline
fishcompletiondir = $(datadir)/fish/vendor_completions.d
fishcompletion_DATA = completions/hotline.fish

# bash finds a completion by the command's own name.
install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(bashcompletiondir)'
	$(INSTALL_DATA) $(srcdir)/completions/hotline.bash '$(DESTDIR)$(bashcompletiondir)/hotline'

uninstall-local:
	rm -f '$(DESTDIR)$(bashcompletiondir)/hotline'
	test -z '$(pythonmoduledir)' || rm -rf '$(DESTDIR)$(pythonmoduledir)/__pycache__'

uninstall-hook:
	for folder in '$(themesdir)' '$(rulesdir)' '$(pkgdatadir)' '$(picturesdir)' '$(docdir)' \
		'$(pythonmoduledir)'; do rmdir "$(DESTDIR)$$folder" 2>/dev/null || true; done

# The tarball and the Debian package.

EXTRA_DIST = AUTHORS LICENSE README.md quickstart .ci/run .clang-format .clang-tidy .flake8 \
	$(srcdir)/build-aux/hotline-* completions doc python sample-profiles $(EMBEDDED_FILES) \
	$(PYTHON_TESTS) tests/data tests/install $(srcdir)/tests/support/*.py tests/support/run-tap
AM_DISTCHECK_CONFIGURE_FLAGS = --enable-werror

dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -rf {} +

.PHONY: deb pictures
deb: all
	MAKE='$(MAKE)' $(SHELL) $(srcdir)/build-aux/hotline-deb $(srcdir) $(VERSION)

# The manual's pictures, taken from the real program.
pictures: hotline$(EXEEXT)
	$(PYTHON) $(srcdir)/build-aux/hotline-pictures ./hotline$(EXEEXT) $(srcdir)

include $(srcdir)/tests/bench/bench.am
include $(srcdir)/tests/fuzz/fuzz.am
