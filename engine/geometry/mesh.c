// Triangle meshes: whether one is closed, and the solid inside it.
#include "geometry/mesh.h"

#include <string.h>

// Of the cube on the mesh's extent. A volume below this is only rounding.
static const double least_volume_share = 1e-14;

// The finaliser of Steele, Lea and Flood's SplitMix64.
static uint64_t scramble(uint64_t bits)
{
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

static uint64_t hash_of_place(const triangle_mesh *mesh, size_t corner)
{
    // Adding 0 turns -0 into 0.
    const orr_vec3 place = d3_add(mesh->vertices[mesh->indices[corner]], D3_ZERO);
    uint64_t words[3];
    memcpy(words, &place, sizeof words);
    return scramble(scramble(scramble(words[0] + 1) + words[1]) + words[2]);
}

// Its name is the same both ways round; its weight changes sign.
typedef struct edge_hash {
    uint64_t name, weight;
} edge_hash;

static edge_hash hash_of_edge(const triangle_mesh *mesh, size_t edge)
{
    const uint64_t from = hash_of_place(mesh, edge);
    const uint64_t to = hash_of_place(mesh, mesh_edge_end(edge));
    const uint64_t name = scramble(from + to);
    return (edge_hash){name, scramble(name + from) - scramble(name + to)};
}

// Whether the edges whose names have `bits` under `mask` all cancel.
static bool edges_cancel(const triangle_mesh *mesh, uint64_t mask, uint64_t bits)
{
    uint64_t sum = 0;
    for (size_t edge = 0; edge < mesh->index_count; edge++) {
        const edge_hash hash = hash_of_edge(mesh, edge);
        sum += (hash.name & mask) == bits ? hash.weight : 0;
    }
    return sum == 0;
}

// Summing hashes needs no memory, and misses a hole once in 2^64. If the sum is not 0, the name of
// an edge that is to blame is found bit by bit.
bool mesh_find_open_edge(const triangle_mesh *mesh, size_t *edge)
{
    if (edges_cancel(mesh, 0, 0)) {
        return false;
    }
    uint64_t name = 0;
    for (uint64_t bit = 1; bit; bit <<= 1) {
        name |= edges_cancel(mesh, bit | (bit - 1), name) ? bit : 0;
    }
    *edge = 0;
    while (hash_of_edge(mesh, *edge).name != name) {
        ++*edge;
    }
    return true;
}

// Each triangle makes a tetrahedron of signed volume with one vertex of the mesh, so that a mesh
// far from the origin loses no digits. With s the sum of its corners a, b and c, a tetrahedron's
// mean of r is s / 4, and its mean of r r^T is (a a^T + b b^T + c c^T + s s^T) / 20.
figure figure_of_mesh(const triangle_mesh *mesh)
{
    const orr_vec3 apex = mesh->vertices[mesh->indices[0]];
    double volume = 0;
    double extent = 0;
    orr_vec3 first_moment = D3_ZERO;
    dsym3 second_moment = {0};
    for (size_t i = 0; i < mesh->index_count; i += 3) {
        orr_vec3 corners[3];
        orr_vec3 sum = D3_ZERO;
        dsym3 squares = {0};
        for (size_t k = 0; k < 3; k++) {
            corners[k] = d3_sub(mesh->vertices[mesh->indices[i + k]], apex);
            sum = d3_add(sum, corners[k]);
            squares = dsym_add(squares, dsym_outer(corners[k]));
            extent = max_double(extent, d3_greatest(d3_abs(corners[k])));
        }
        const double part = d3_dot(corners[0], d3_cross(corners[1], corners[2])) / 6;
        volume += part;
        first_moment = d3_add_scaled(first_moment, sum, part / 4);
        second_moment =
            dsym_add(second_moment, dsym_scale(dsym_add(squares, dsym_outer(sum)), part / 20));
    }
    if (fabs(volume) <= least_volume_share * extent * extent * extent) {
        return (figure){0};
    }
    const orr_vec3 centre = d3_scale(first_moment, 1 / volume);
    return (figure){
        fabs(volume), d3_add(apex, centre),
        dsym_add(dsym_scale(second_moment, 1 / volume), dsym_scale(dsym_outer(centre), -1))};
}
