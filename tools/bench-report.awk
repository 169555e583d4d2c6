# The table and the JSON of tools/bench. It reads bench-targets.txt, and then for each run a line
# "training|rendering GRAPH SCENE" and either its metrics.json, which has a key a line, or "failed".
# A case is one graph on one scene. An empty value is one that is not known.

BEGIN {
    columns = split("seconds extra_seconds psnr ssim splats peak_mib gpu_idle_percent " \
                    "host_core_percent fps", column)
    split("seconds extra PSNR SSIM splats MiB idle% host% fps", title)
    split("%.1f %.1f %.2f %.3f %.0f %.0f %.1f %.1f %.1f", format)
    judged = ENVIRON["BENCH_SETTINGS"] == ""
}

$1 == "target" {
    key = $2 " " $3
    targeted[key] = 1
    most[key, "seconds"] = given($4)
    aim[key, "seconds"] = given($5)
    least[key, "psnr"] = given($6)
    least[key, "ssim"] = given($7)
    most[key, "peak_mib"] = given($8)
    least[key, "splats"] = given($9)
    most[key, "splats"] = given($10)
    most[key, "extra_seconds"] = 3
    most[key, "gpu_idle_percent"] = 2
    most[key, "host_core_percent"] = 20
}

$1 == "peer" {
    id = $2 " " $3 " " (++peers[$2 " " $3])
    split("seconds psnr ssim splats peak_mib", stated)
    for (i = 1; i <= 5; i++)
        peer[id, stated[i]] = given($(3 + i))
    for (i = 9; i <= NF; i++)
        peer_name[id] = peer_name[id] (i > 9 ? " " : "") $i
}

$1 == "training" || $1 == "rendering" {
    kind = $1
    key = $2 " " $3
    if (!(key in runs))
        order[++cases] = key
    runs[key] += 0
    text = ""
    split("", metric)
}

$1 == "failed" { failures[key]++ }

/^ *["{}]/ { text = text $0 }

/^ *"/ {
    name = value = $0
    sub(/^ *"/, "", name)
    sub(/".*/, "", name)
    sub(/^[^:]*: /, "", value)
    sub(/,$/, "", value)
    metric[name] = value == "null" ? "" : value
}

/^}/ { add_run() }

function given(field) { return field == "-" ? "" : field }

function scaled(number, factor) { return number == "" ? "" : number * factor }

function add(what, number) {
    if (number != "")
        mean[key, what] += (number - mean[key, what]) / ++count[key, what]
}

function add_run() {
    device = metric["device"]
    gsub(/,  +"/, ", \"", text)
    gsub(/\{  +"/, "{\"", text)
    sub(/  +}}$/, "}}", text)
    kept[key, kind] = kept[key, kind] (kept[key, kind] == "" ? "" : ",") "\n     " text
    if (kind == "rendering") {
        add("fps", metric["steps"] * metric["test_views"] / metric["train_seconds"])
        return
    }
    runs[key]++
    add("seconds", metric["train_seconds"])
    add("extra_seconds", metric["total_seconds"] - metric["train_seconds"])
    add("psnr", metric["psnr"])
    add("ssim", metric["ssim"])
    add("splats", metric["splats"])
    add("peak_mib", scaled(metric["peak_vram_bytes"], 1 / 1048576))
    add("gpu_idle_percent", scaled(metric["gpu_idle_share"], 100))
    add("host_core_percent", scaled(metric["host_core_share"], 100))
}

# Turns a bound that is relative to train.yaml into a number, or drops it if that did not run.
function settle(bounds, key, what,    bound, names, base) {
    bound = bounds[key, what]
    if (bound !~ /^[-+]|x$/)
        return
    split(key, names)
    base = mean["train " names[2], what]
    if (base == "")
        unjudged[key] = unjudged[key] " " what
    bounds[key, what] = base == "" ? "" : bound ~ /x$/ ? base * bound : base + bound
}

function find_misses(key,    i, what, got) {
    for (i = 1; i <= columns; i++) {
        what = column[i]
        settle(most, key, what)
        settle(least, key, what)
        got = mean[key, what]
        if (!judged || !runs[key] || most[key, what] least[key, what] == "")
            continue
        if (got == "")
            unjudged[key] = unjudged[key] " " what
        else if (most[key, what] != "" && got > most[key, what] + 0 ||
                 least[key, what] != "" && got < least[key, what] + 0)
            missed[key] = missed[key] " " what
    }
}

function print_row(label, values, id,    i, line, any) {
    for (i = 1; i <= columns; i++) {
        any = any values[id, column[i]]
        line = line sprintf("%9s", values[id, column[i]] == "" ? "" : sprintf(format[i], values[id, column[i]]))
    }
    sub(/ +$/, "", line)
    if (any != "")
        printf "%-34s%s\n", label, line
}

function print_case(key,    names, i) {
    split(key, names)
    print ""
    print_row(names[1] ".yaml, " names[2] (runs[key] > 1 ? ", " runs[key] " runs" : ""), mean, key)
    if (failures[key])
        print (runs[key] ? "  " : names[1] ".yaml, " names[2] ": ") failures[key] " FAILED"
    print_row("  at most", most, key)
    print_row("  at least", least, key)
    print_row("  aim", aim, key)
    for (i = 1; i <= peers[key]; i++)
        print_row("  " peer_name[key " " i], peer, key " " i)
    if (judged && targeted[key] && runs[key])
        print "  " (missed[key] == "" ? "no target missed" : "MISSED:" missed[key]) \
              (unjudged[key] == "" ? "" : "; not judged:" unjudged[key])
}

function quoted(words,    i, letter, out) {
    for (i = 1; i <= length(words); i++) {
        letter = substr(words, i, 1)
        out = out (letter == "\"" || letter == "\\" ? "\\" letter : letter < " " ? " " : letter)
    }
    return "\"" out "\""
}

function json_words(words,    parts, total, i, out) {
    total = split(words, parts)
    for (i = 1; i <= total; i++)
        out = out (i > 1 ? ", " : "") quoted(parts[i])
    return "[" out "]"
}

function json_numbers(values, id,    i, out) {
    for (i = 1; i <= columns; i++)
        if (values[id, column[i]] != "")
            out = out (out == "" ? "" : ", ") sprintf("\"%s\": %.9g", column[i], values[id, column[i]])
    return "{" out "}"
}

function json_case(key,    names, i, others) {
    split(key, names)
    for (i = 1; i <= peers[key]; i++)
        others = others (i > 1 ? ", " : "") quoted(peer_name[key " " i]) ": " json_numbers(peer, key " " i)
    return "  {\"graph\": " quoted(names[1]) ", \"scene\": " quoted(names[2]) \
           ", \"failures\": " (failures[key] + 0) ",\n   \"mean\": " json_numbers(mean, key) \
           ",\n   \"at_most\": " json_numbers(most, key) ",\n   \"at_least\": " json_numbers(least, key) \
           ",\n   \"aim\": " json_numbers(aim, key) ",\n   \"peers\": {" others "}" \
           ",\n   \"missed\": " (judged && targeted[key] && runs[key] ? json_words(missed[key]) : "null") \
           ", \"not_judged\": " json_words(unjudged[key]) \
           ",\n   \"training\": [" kept[key, "training"] "],\n   \"rendering\": [" kept[key, "rendering"] "]}"
}

END {
    print "Device: " (device == "" ? "unknown" : device) ". Targets and other trainers: an H100, 30,000 steps."
    print "extra: total less training seconds. fps: rendering at " ENVIRON["BENCH_SIZE"] "."
    if (!judged)
        print "With " ENVIRON["BENCH_SETTINGS"] ", so no target is judged."
    printf "\n%-34s", ""
    for (i = 1; i <= columns; i++)
        printf "%9s", title[i]
    print ""
    for (i = 1; i <= cases; i++) {
        find_misses(order[i])
        print_case(order[i])
    }
    file = ENVIRON["BENCH_JSON"]
    if (file == "")
        exit
    printf "{\"device\": %s, \"settings\": %s, \"frame_size\": %s, \"cases\": [\n", (device == "" ? "null" : device),
           quoted(ENVIRON["BENCH_SETTINGS"]), quoted(ENVIRON["BENCH_SIZE"]) > file
    for (i = 1; i <= cases; i++)
        print json_case(order[i]) (i < cases ? "," : "") > file
    print "]}" > file
}
