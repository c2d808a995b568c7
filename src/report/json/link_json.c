/* The JSON names of the link modes, and of how a program was built. */
#include "report/json/link_json.h"

#include "model/link.h"

static const char *const linkages[] = {"none", "static", "shared", NULL};
static const char *const statuses[] = {"skipped",          "ok",     "built",
                                       "expected-failure", "failed", NULL};

static const struct schema legacy_caller_schema =
    SCHEMA(struct legacy_caller, REQUIRED_FIELD(struct legacy_caller, object),
           REQUIRED_FIELD(struct legacy_caller, compiler), FIELD(struct legacy_caller, calls));

#define LINKAGE(name, member)                                                                      \
    FIELD_AS(name, struct build, member, .kind = FIELD_ENUM, .names = linkages)

const struct schema build_schema =
    SCHEMA(struct build, FIELD(struct build, compilers), LINKAGE("cudart", cudart),
           LINKAGE("libstdcxx", libstdcxx), LINKAGE("intel_runtime", intel_runtime),
           FIELD(struct build, links_driver), FIELD(struct build, modes),
           OPTIONAL_FIELD(struct build, compared),
           LIST_FIELD(struct build, legacy_callers, legacy_caller_schema, UNLESS_ZERO));

static const struct schema diagnosis_schema =
    SCHEMA(struct link_diagnosis, REQUIRED_FIELD(struct link_diagnosis, id),
           REQUIRED_FIELD(struct link_diagnosis, summary), FIELD(struct link_diagnosis, evidence),
           FIELD(struct link_diagnosis, fix));

#define MARK(name, column)                                                                         \
    FIELD_AS(name, struct link_mode, marks[LINK_COLUMN_##column], .kind = FIELD_TRISTATE)

const struct schema link_mode_schema = SCHEMA(
    struct link_mode, REQUIRED_FIELD(struct link_mode, mode),
    ENUM_FIELD(struct link_mode, status, statuses), FIELD(struct link_mode, reason),
    FIELD(struct link_mode, command), FIELD(struct link_mode, commands), MARK("built", BUILT),
    MARK("loaded", LOADED), MARK("constructors", CONSTRUCTORS), MARK("main", MAIN),
    MARK("cuinit", CUINIT), MARK("kernel_correct", KERNEL), FIELD(struct link_mode, matches),
    OPTIONAL_FIELD(struct link_mode, kept), OPTIONAL_FIELD(struct link_mode, device),
    OPTIONAL_FIELD(struct link_mode, relative_error),
    STRUCT_FIELD(struct link_mode, diagnosis, diagnosis_schema, UNLESS_ZERO));
