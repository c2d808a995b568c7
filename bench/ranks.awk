# Writes the records of a job into `folder`, from four real ones: the start and end of a usual rank,
# and those of an odd one. Each rank gets its own host, rank, time, pid and GPU. Of the usual ranks
# only the first keeps its report, which is the one that is read: a million hung ones would take 30 GB.
#   size, per_node   how many ranks
#   period, odd      ranks whose number modulo `period` is from 64 to 64 + odd - 1 are odd
#   kept             one property in so many is kept
#   killed           if set, the usual ranks leave no end
#   one_file         if set, all are in one file

function before(text, mark) { return substr(text, 1, index(text, mark) - 1) }
function after(text, mark) { return substr(text, index(text, mark) + length(mark)) }

BEGIN { FS = "\t" }

{
    front[NR] = $1 "\t" before($2, "\"host\":")
    program[NR] = before(after($2, "\"program\":"), ",")
    rest = after(after($2, "\"time_ns\":"), ",")
    flags[NR] = before(rest, "\"pid\":")
    rest = after(rest, "\"pid\":")
    sub(/^[0-9]+/, "", rest)
    for (i = 3; i < NF - 1; i++)
        if (i % kept == 0 || $i ~ /DEVICES=0/)
            rest = rest "\t" $i
    middle[NR] = before(rest, "DEVICES=0") "DEVICES="
    back[NR] = after(rest, "DEVICES=0")
    report[NR] = $(NF - 1)
}

function write(node, rank, is_end,    is_odd, model) {
    is_odd = rank % period >= 64 && rank % period < 64 + odd
    model = 1 + 2 * is_odd + is_end
    if (!is_end || is_odd || !killed)
        printf "\n%s\"host\":\"node%06d\",\"job\":\"1\",\"program\":%s,\"rank\":%d,\"size\":%d,\"time_ns\":179870452%d%09d,%s\"pid\":%d%s%d%s\t%s\tend\n",
            front[model], node, program[model], rank, size, is_end, rank ? rand() * 999999999 : 0,
            flags[model], 1000 + rank % 30000, middle[model], rank % 8, back[model],
            is_odd || !rank ? report[model] : "" >file
}

END {
    if (NR != 4)
        exit 1
    for (node = 0; node * per_node < size; node++) {
        file = sprintf("%s/node%06d.cudiag", folder, one_file ? 0 : node)
        for (is_end = 0; is_end <= 1; is_end++)
            for (rank = node * per_node; rank < (node + 1) * per_node && rank < size; rank++)
                write(node, rank, is_end)
        if (!one_file)
            close(file)
    }
}
