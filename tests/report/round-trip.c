/* Gives every member of a report and of a record a value of its own, saves both, reads them back,
 * and prints the path of each member that came back changed. The members are found in debug
 * information, so the JSON tables have no say in what is checked.
 *   round-trip TYPES [FILE]
 * TYPES is a library built with -g that has the variables `report` and `record`. FILE gets the
 * report, which has every name of the schema. */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/map.h"
#include "base/text.h"
#include "report/json/json.h"
#include "report/json/record.h"
#include "report/json/report_json.h"

enum { LIST_LENGTH = 2 };

struct trip {
    struct arena *arena;
    int round, rounds; /* one for each value of the longest enum */
    uint64_t serial;
    struct map lost;
    Dwarf_Die record_type;
    struct run_record record;
};

/* These give a zeroed entry at the end. */
static Dwarf_Die first_child(Dwarf_Die *parent)
{
    Dwarf_Die child;
    return dwarf_child(parent, &child) ? (Dwarf_Die){0} : child;
}

static Dwarf_Die next_sibling(Dwarf_Die die)
{
    return dwarf_siblingof(&die, &die) ? (Dwarf_Die){0} : die;
}

/* Past typedefs and qualifiers. */
static Dwarf_Die type_of(Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    Dwarf_Die type = {0};
    if (dwarf_formref_die(dwarf_attr(die, DW_AT_type, &attribute), &type))
        dwarf_peel_type(&type, &type);
    return type;
}

static uint64_t number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    if (dwarf_formudata(dwarf_attr(die, name, &attribute), &number))
        errx(1, "%s lacks attribute %#x", dwarf_diename(die), name);
    return number;
}

static size_t size_of(Dwarf_Die *type)
{
    Dwarf_Word size;
    if (dwarf_aggregate_size(type, &size))
        errx(1, "a type has no size");
    return size;
}

/* Gives the type of the items, if this is a VEC. */
static bool is_list(Dwarf_Die *type, Dwarf_Die *item)
{
    Dwarf_Die first;
    if (dwarf_tag(type) != DW_TAG_structure_type || dwarf_child(type, &first) ||
        !text_equal(dwarf_diename(&first), "at") || size_of(type) != sizeof(struct vec))
        return false;
    Dwarf_Die pointer = type_of(&first);
    *item = type_of(&pointer);
    return true;
}

static bool is_string(Dwarf_Die *type)
{
    Dwarf_Die target = type_of(type);
    return dwarf_tag(type) == DW_TAG_pointer_type && text_equal(dwarf_diename(&target), "char");
}

/* The first round has no zeros, so that nothing is left out of the JSON. */
static uint64_t next_enumerator(struct trip *trip, Dwarf_Die *type)
{
    struct VEC(uint64_t) values = {0};
    for (Dwarf_Die enumerator = first_child(type); enumerator.addr;
         enumerator = next_sibling(enumerator))
        if (!text_ends(dwarf_diename(&enumerator), "_COUNT"))
            vec_add(trip->arena, &values, number_of(&enumerator, DW_AT_const_value));
    if (!values.count)
        errx(1, "enum %s has no values", dwarf_diename(type));
    trip->rounds = MAX(trip->rounds, (int)values.count);
    return values.at[(trip->round + 1) % values.count];
}

static void fill_scalar(struct trip *trip, Dwarf_Die *type, void *value)
{
    uint64_t serial = ++trip->serial;
    int tag = dwarf_tag(type),
        encoding = tag == DW_TAG_base_type ? (int)number_of(type, DW_AT_encoding) : 0;
    if (is_string(type))
        *(const char **)value = arena_printf(trip->arena, "text%d", (int)serial);
    else if (encoding == DW_ATE_boolean)
        *(bool *)value = !trip->round || serial >> trip->round % 8 & 1;
    else if (encoding == DW_ATE_float && size_of(type) == sizeof(double))
        *(double *)value = (double)serial + 0.5;
    else if (tag == DW_TAG_enumeration_type)
        *(int *)value = (int)next_enumerator(trip, type);
    else if (size_of(type) == sizeof(int))
        *(int *)value = (int)serial;
    else if (size_of(type) == sizeof(uint64_t))
        *(uint64_t *)value = serial << 32 | serial;
    else
        memset(value, (int)(serial % 100 + 1), size_of(type));
}

static void fill(struct trip *trip, Dwarf_Die *type, char *value)
{
    Dwarf_Die item;
    if (is_list(type, &item)) {
        for (int i = 0; i < LIST_LENGTH; i++)
            fill(trip, &item, vec_grow(trip->arena, (struct vec *)value, size_of(&item)));
    } else if (dwarf_tag(type) == DW_TAG_structure_type) {
        for (Dwarf_Die member = first_child(type); member.addr; member = next_sibling(member)) {
            item = type_of(&member);
            fill(trip, &item, value + number_of(&member, DW_AT_data_member_location));
        }
    } else if (dwarf_tag(type) == DW_TAG_array_type) {
        item = type_of(type);
        for (size_t at = 0; at < size_of(type); at += size_of(&item))
            fill(trip, &item, value + at);
    } else {
        fill_scalar(trip, type, value);
    }
}

static void compare(struct trip *trip, Dwarf_Die *type, const char *path, const char *before,
                    const char *after)
{
    Dwarf_Die item;
    bool same = true;
    if (is_list(type, &item)) {
        const struct vec *one = (const struct vec *)before, *other = (const struct vec *)after;
        same = one->count == other->count;
        for (size_t at = 0; same && at < one->count * size_of(&item); at += size_of(&item))
            compare(trip, &item, path, (char *)one->at + at, (char *)other->at + at);
    } else if (dwarf_tag(type) == DW_TAG_structure_type) {
        for (Dwarf_Die member = first_child(type); member.addr; member = next_sibling(member)) {
            size_t at = number_of(&member, DW_AT_data_member_location);
            item = type_of(&member);
            compare(trip, &item, arena_printf(trip->arena, "%s.%s", path, dwarf_diename(&member)),
                    before + at, after + at);
        }
    } else if (dwarf_tag(type) == DW_TAG_array_type) {
        item = type_of(type);
        for (size_t at = 0; at < size_of(type); at += size_of(&item))
            compare(trip, &item, path, before + at, after + at);
    } else if (is_string(type)) {
        same = text_equal(*(const char *const *)before, *(const char *const *)after);
    } else {
        same = memcmp(before, after, size_of(type)) == 0;
    }
    if (!same && map_mark(trip->arena, &trip->lost, path))
        puts(path);
}

static void send_report(struct trip *trip, Dwarf_Die *type, const char *file)
{
    struct report before = {0}, after = {0};
    struct unknowns unknowns = {0};
    struct error error;
    fill(trip, type, (char *)&before);
    json_t *tree = must_have(json_object());
    schema_write(&report_schema, &before, tree);
    if (file && json_dump_file(tree, file, JSON_COMPACT))
        errx(1, "cannot write %s", file);
    tree = json_loads(json_take_text(trip->arena, tree, JSON_COMPACT), 0, NULL);
    if (!schema_read(trip->arena, &report_schema, tree, &after, &unknowns, &error))
        errx(1, "the report cannot be read back: %s", error.text);
    json_decref(tree);
    compare(trip, type, "report", (char *)&before, (char *)&after);
}

static void compare_record(void *context, const struct run_record *after)
{
    struct trip *trip = context;
    compare(trip, &trip->record_type, "record", (char *)&trip->record, (const char *)after);
}

static void send_record(struct trip *trip)
{
    int counts[RECORD_STATES] = {0};
    fill(trip, &trip->record_type, (char *)&trip->record);
    const char *text = record_text(trip->arena, &trip->record);
    FILE *file = must_have(fmemopen((char *)text, strlen(text), "r"));
    struct record_reader reader = {0};
    record_read_all(&reader, file, compare_record, trip, counts);
    record_reader_free(&reader);
    fclose(file);
    if (counts[RECORD_WHOLE] != 1)
        errx(1, "the record cannot be read back: %s", text);
}

static Dwarf_Die type_of_variable(Dwarf *dwarf, const char *name, size_t size)
{
    Dwarf_Off next;
    Dwarf_Die unit;
    size_t header;
    if (dwarf_nextcu(dwarf, 0, &next, &header, NULL, NULL, NULL) ||
        !dwarf_offdie(dwarf, header, &unit))
        errx(1, "no debug information: %s", dwarf_errmsg(-1));
    for (Dwarf_Die die = first_child(&unit); die.addr; die = next_sibling(die)) {
        Dwarf_Die type = type_of(&die);
        if (dwarf_tag(&die) == DW_TAG_variable && text_equal(dwarf_diename(&die), name) &&
            size_of(&type) == size)
            return type;
    }
    errx(1, "no variable %s of %zu bytes: is the build stale?", name, size);
}

int main(int count, char **words)
{
    SCRATCH_ARENA(arena);
    Dwarf *dwarf = count > 1 ? dwarf_begin(open(words[1], O_RDONLY), DWARF_C_READ) : NULL;
    if (!dwarf)
        errx(1, "usage: round-trip TYPES [FILE]");
    Dwarf_Die report_type = type_of_variable(dwarf, "report", sizeof(struct report));
    struct trip trip = {.arena = &arena,
                        .rounds = 1,
                        .record_type = type_of_variable(dwarf, "record", sizeof trip.record)};
    for (; trip.round < trip.rounds; trip.round++) {
        send_report(&trip, &report_type, trip.round ? NULL : words[2]);
        send_record(&trip);
    }
    dwarf_end(dwarf);
    return fflush(stdout) != 0;
}
