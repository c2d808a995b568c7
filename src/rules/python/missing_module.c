/* Most often the module is installed, for another Python than the one that ran. */
#include "rules/python/missing_module.h"

#include "base/text.h"
#include "model/known_object.h"
#include "rules/python/words.h"
#include "rules/remedy.h"

enum { FOLDERS_LISTED = 6 };

static void describe_search(struct context *it, const struct python_module *module)
{
    struct strings paths = {0};
    vec_each (folder, &it->process->python.folders)
        if (folder->origin != FOLDER_STANDARD)
            vec_add(it->arena, &paths, folder->path);
    if (module->copies.count)
        add_evidence(it, "%s finds %s at %s%s.", python_interpreter_words(it),
                     brief(it, module->name), brief(it, module->copies.at->path),
                     module->copies.at->supply ? " now, unless the script changes sys.path"
                                               : ", which lacks that part");
    else
        add_evidence(it, "The interpreter is %s. It looks in its standard library%s%s.",
                     python_interpreter_words(it), paths.count ? ", and in " : "",
                     paths.count ? brief_list(it, &paths, FOLDERS_LISTED) : "");
}

static const char *command_with(struct context *it, const char *executable)
{
    struct strings words = {0};
    vec_add(it->arena, &words, executable);
    for (size_t i = 1; i < it->process->arguments.count; i++)
        vec_add(it->arena, &words, it->process->arguments.at[i]);
    return text_command(it->arena, &words);
}

static void advise_provider(struct context *it, const struct python_provider *provider)
{
    const struct process *process = it->process;
    const char *old = strings_value(&process->environment, "PYTHONPATH");
    add_fact(it, "other_path", provider->folder);
    if (!provider->executable) {
        struct change change = {"PYTHONPATH", provider->folder, .front = provider->folder};
        if (old && *old)
            change.value = arena_printf(it->arena, "%s:%s", provider->folder, old);
        remedy_advise(it, &(struct changes){&change, .count = 1});
    } else if (!known_object_is(process->path, KNOWN_PYTHON)) {
        add_fix(it, "install it for the Python that this program embeds");
    } else if (process == it->evidence->processes.at) {
        add_fix(it, "%s", command_with(it, provider->executable));
    } else {
        add_fix(it, "where the job starts Python, start this one: %s",
                quoted(it, provider->executable));
    }
}

/* The package may have another name than its module, and a guess could be a stranger's package. */
static void advise_installing(struct context *it, const struct python_module *module)
{
    const struct python *python = &it->process->python;
    const char *name = brief(it, module->name), *executable = quoted(it, python->executable);
    if (container_has_brought(&it->process->container, it->process->path))
        return add_fix(it,
                       "check the spelling, and use an image that has %s, or bind its folder in "
                       "and put that on the container's PYTHONPATH",
                       name);
    add_fix(it, "check the spelling, and load the module or activate the environment that has %s",
            name);
    if (!known_object_is(it->process->path, KNOWN_PYTHON))
        return;
    if (python->externally_managed)
        add_fix(
            it,
            "or install the package that provides %s in a new environment, and run "
            "env/bin/python: %s -m venv --system-site-packages env && env/bin/pip install PACKAGE",
            name, executable);
    else if (python->is_conda)
        add_fix(it, "or install the package that provides %s: conda install -p %s PACKAGE", name,
                quoted(it, path_folder(it->arena, path_folder(it->arena, it->process->path))));
    else if (python->has_pip)
        add_fix(it, "or install the package that provides %s: %s -m pip install PACKAGE", name,
                executable);
}

bool missing_module_advise(struct context *it)
{
    const struct python *python = &it->process->python;
    const struct python_module *module = python_missing_module(python);
    if (!module || !python->executable)
        return false;
    add_key_fact(it, "module", module->wanted);
    describe_search(it, module);
    vec_each (provider, &python->providers)
        if (provider->executable)
            add_evidence(it, "%s has it, in %s.", brief(it, provider->executable),
                         brief(it, provider->folder));
        else
            add_evidence(it, "It is in %s, where Python does not look.",
                         brief(it, provider->folder));
    if (python->providers.count)
        advise_provider(it, python->providers.at);
    else if (module->copies.count)
        add_fix(it,
                "check the name %s against this version of %s; build or install it again if "
                "that part should be there",
                brief(it, module->wanted), brief(it, module->name));
    else
        advise_installing(it, module);
    return true;
}
