/* The settings and messages of all nodes that read or write files of splats. */
#pragma once

#include "common/node_support.h"
#include "formats/splats/splat_edit.h"
#include "formats/splats/splat_file.h"

/* Reads the file that `field` names, by SPLAT_READ_FIELDS. For `cloud`, which may be NULL, see
 * splat_read_options. */
gr_status splat_io_read(gr_host *host, const char *field, splat_set *splats, plain_cloud *cloud);
/* From the text x,y,z,x,y,z. Reports a wrong value as GR_BAD_INPUT. */
bool splat_io_box(gr_host *host, const char *field, splat_box *box);
/* From SPLAT_VIEWPOINT_FIELD, in `open`. Gives the splats their viewpoint and cameras, if it has a
 * value. */
gr_status splat_io_take_viewpoint(gr_host *host, splat_set *splats);
/* Whether the field says rdf. Reports a wrong value as GR_BAD_INPUT. */
bool splat_io_on_ply_axes(gr_host *host, const char *field, bool *on_ply_axes);
/* From SPLAT_WRITE_FIELDS. Reports a wrong value as GR_BAD_INPUT. */
bool splat_io_write_options(gr_host *host, uint32_t usual_sh_degree, splat_write_options *options);
/* Notes what the format loses. A failure is blamed on `field`. */
gr_status splat_io_write(gr_host *host, const char *field, const char *path,
                         const scene_frame *frame, const splat_set *splats,
                         const splat_write_options *options);

/* The settings of a node that writes its input splats to the file `path`. */
typedef struct splat_writer {
    scene_frame frame;
    splat_set metadata; /* no splats, but what the file says of their rendering */
    splat_write_options options;
} splat_writer;

/* For `open`: from `path`, NODE_FRAME_FIELDS, SPLAT_METADATA_FIELDS and SPLAT_WRITE_FIELDS. */
gr_status splat_io_open_writer(gr_host *host, void *writer);
/* From SPLAT_INPUT_FIELDS, in `run`. The splats point into the host's arrays. */
bool splat_io_take_inputs(gr_host *host, splat_set *splats);

/* clang-format off */
#define SPLAT_READ_DOC "a PLY, compressed PLY, .splat, SPZ, SOG or glTF file, or a point cloud"
#define SPLAT_WRITE_DOC "ends in .ply, .compressed.ply, .splat, .spz, .sog, .glb, .gltf or .html"

#define SPLAT_VIEWPOINT_FIELD \
    {.name = "viewpoint", .kind = GR_FIELD_ITEMS, .type = "Viewpoint", .optional = true, \
     .element_size = sizeof(scene_viewing), \
     .doc = "from `dataset`: how the splats are seen, for SOG and pages; absent: guessed"}

#define SPLAT_INPUT_FIELDS \
    {"means", GR_FIELD_INPUT, "the centres", .type = "float3", .element_size = 12}, \
    {"log_scales", GR_FIELD_INPUT, "the logarithms of the axes' lengths", .type = "float3", \
     .element_size = 12}, \
    {"rotations", GR_FIELD_INPUT, "quaternions as w, x, y, z", .type = "float4", \
     .element_size = 16}, \
    {"opacity_logits", GR_FIELD_INPUT, "the opacities before the sigmoid", .type = "float", \
     .element_size = 4}, \
    {"sh", GR_FIELD_INPUT, "48 floats a splat, at coefficient * 3 + channel", .type = "float4", \
     .element_size = 16}

#define SPLAT_AXES_FIELD \
    {"spz_axes", GR_FIELD_TEXT, "of an SPZ file: rub, as the format says, or rdf, as in PLY", \
     .fallback = "rub"}

#define SPLAT_METADATA_FIELDS \
    {"antialiased", GR_FIELD_CONSTANT, "marks the file as antialiased", .fallback = "false"}, \
    NODE_COLOUR_FIELDS("background", "the colour that the splats were trained over"), \
    SPLAT_VIEWPOINT_FIELD, \
    SPLAT_AXES_FIELD

#define SPLAT_READ_FIELDS \
    {.name = "spz_axes", .kind = GR_FIELD_TEXT, .fallback = "rub", \
     .doc = "of an SPZ file that names none: rub, as the format says, or rdf, as in PLY"}, \
    {.name = "use_offset", .kind = GR_FIELD_CONSTANT, .fallback = "true", \
     .doc = "false: ignore an offset that the file records"}, \
    {.name = "crop", .kind = GR_FIELD_TEXT, .optional = true, \
     .doc = "reads only the box between two corners, as x,y,z,x,y,z in the file's coordinates"}

#define SPLAT_WRITE_FIELDS \
    {.name = "sh_degree", .kind = GR_FIELD_CONSTANT, .optional = true, \
     .doc = "the SH degree to write, 0 to 3; absent: the splats' own"}, \
    {"ascii", GR_FIELD_CONSTANT, "writes a plain PLY as text", .fallback = "false"}, \
    {"spz_version", GR_FIELD_CONSTANT, "2 to 4; some viewers refuse 4", .fallback = "3"}, \
    {.name = "spz_sh_bits", .kind = GR_FIELD_CONSTANT, .optional = true, \
     .doc = "1 to 8 for each higher SH coefficient; absent: 5 for degree 1, and 4 above"}
/* clang-format on */
