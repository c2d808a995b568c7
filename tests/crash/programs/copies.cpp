// Two major versions of a library. The program links to the first, and its plug-in to the second.
#include "way.h"

#define API extern "C" OUT_OF_LINE
struct Mesh;
API void mesh_start();
API Mesh *mesh_create();
API void mesh_fill(Mesh *mesh);
API int mesh_cells(const Mesh *mesh);
API int mesh_pool(int index);
API int plugin_run(const Mesh *mesh);

#ifdef VERSION
struct Mesh {
#if VERSION == 1
    long cells;
#else
    long *cells;
#endif
};
static int *pool;

API void mesh_start()
{
    if (std::getenv("MESH_STARTED") && way_is("refusal"))
        std::abort();
    setenv("MESH_STARTED", "1", 1);
    pool = new int[4]();
}

API Mesh *mesh_create()
{
    return new Mesh();
}

API void mesh_fill(Mesh *mesh)
{
    *mesh = Mesh();
}

API int mesh_cells(const Mesh *mesh)
{
#if VERSION == 1
    return static_cast<int>(mesh->cells);
#else
    return static_cast<int>(*mesh->cells);
#endif
}

API int mesh_pool(int index)
{
    if (index < 0)
        std::abort();
    return pool[index];
}
#elif defined PLUGIN
API int plugin_run(const Mesh *mesh)
{
    if (way_is("state"))
        return mesh_pool(1);
    mesh_start();
    if (way_is("bad-argument"))
        return mesh_pool(-1);
    if (way_is("null-argument"))
        return mesh_cells(nullptr) + mesh_pool(0);
    return mesh_cells(mesh) + 1;
}
#else
int main()
{
    mesh_start();
    long storage;
    Mesh *local = reinterpret_cast<Mesh *>(&storage);
    if (way_is("filled-in")) {
        mesh_fill(local);
        return plugin_run(local) - 2;
    }
    return plugin_run(mesh_create()) - 1;
}
#endif
