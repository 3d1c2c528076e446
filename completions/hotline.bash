# Made by `hotline --completions bash`, from src/cli/option_table.c.
_hotline() {
    local word=$2 previous=$3 command= words= paths=-f i
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    for ((i = 1; i < COMP_CWORD; i++)); do
        case ${COMP_WORDS[i]} in
        --) ((i + 1 == COMP_CWORD)) && [[ $command == record ]] && paths=-c
            previous=-- ;;
        report|diff|merge|record) command=${command:-${COMP_WORDS[i]}} ;;
        esac
    done
    case $previous in
    --) ;;
    --output|-o) words='' paths=-f ;;
    --with) words='sampling py-spy scalene cprofile perf' paths= ;;
    --repeat) words='' paths= ;;
    --format) words='auto pstats line-profiler pprof trace-event speedscope cpuprofile gecko scalene op-report memray-csv vm-report callgrind perf-script pstats-text collapsed' paths= ;;
    --collapsed) words='' paths=-f ;;
    --max-size) words='' paths= ;;
    --metric) words='time hits peak-memory allocated allocations in-use copied gpu gpu-memory' paths= ;;
    --sort) words='' paths= ;;
    --filter) words='' paths= ;;
    --thread) words='' paths= ;;
    --csv) words='shares families hotspots functions lines files threads leaks operations opcodes opcode-pairs builtins returns' paths= ;;
    --top) words='' paths= ;;
    --focus) words='cpu memory gpu all' paths= ;;
    --cpu-threshold) words='' paths= ;;
    --memory-threshold) words='' paths= ;;
    --fail-if-python-cpu-over) words='' paths= ;;
    --fail-if-slower) words='' paths= ;;
    --fail-if-memory-grows) words='' paths= ;;
    --source-dir) words='' paths=-d ;;
    --path-map) words='' paths= ;;
    --base-source) words='' paths=-d ;;
    --base-rev) words='' paths= ;;
    --my-code) words='' paths=-d ;;
    --rules) words='' paths=-f ;;
    --theme) words='' paths=-f ;;
    --completions) words='bash zsh fish' paths= ;;
    *)
        [[ $word == -* ]] && paths= && case $command in
        '') words='--demo --format --collapsed --merge --watch --max-size --metric --sort --filter --thread --mine --json --markdown --csv --top --focus --cpu-threshold --memory-threshold --fail-if-python-cpu-over --fail-if-leak --source-dir --path-map --base-source --base-rev --my-code --rules --theme --ascii --no-mouse --no-config --completions --help --version ' ;;
        'report') words='--demo --format --collapsed --merge --max-size --metric --sort --filter --thread --mine --json --markdown --csv --top --focus --cpu-threshold --memory-threshold --fail-if-python-cpu-over --fail-if-leak --source-dir --path-map --my-code --rules --ascii --no-config --help --version ' ;;
        'diff') words='--demo --vs --format --collapsed --merge --watch --max-size --metric --sort --filter --thread --mine --json --markdown --csv --top --fail-if-slower --fail-if-memory-grows --source-dir --path-map --base-source --base-rev --my-code --rules --theme --ascii --no-mouse --no-config --help --version ' ;;
        'merge') words='--output --format --collapsed --max-size --no-config --help --version ' ;;
        'record') words='--output --with --memory --repeat --max-size --metric --sort --filter --thread --mine --json --markdown --csv --top --focus --cpu-threshold --memory-threshold --fail-if-python-cpu-over --fail-if-leak --source-dir --path-map --my-code --rules --theme --ascii --no-mouse --no-config --help --version ' ;;
        esac
        ((COMP_CWORD == 1)) && words+='report diff merge record' ;;
    esac
    COMPREPLY=()
    while IFS= read -r i; do COMPREPLY+=("$i"); done \
        < <(compgen -W "$words" $paths -- "$word")
}
complete -o filenames -F _hotline hotline
