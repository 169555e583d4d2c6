#include "dataset/transparency.h"

enum { PHOTOS_TO_DECODE = 8 };

static const uint8_t *end_of(const rgba_image *photo)
{
    return photo->pixels + (size_t)photo->width * photo->height * 4;
}

bool transparency_is_used(const rgba_image *photo)
{
    const uint8_t *end = end_of(photo);
    uint8_t common = 255;
    for (const uint8_t *pixel = photo->pixels; pixel < end; pixel += 4)
        common &= pixel[3];
    return common != 255;
}

bool transparency_detect(scene_capture *capture, io_report *report)
{
    size_t candidates = 0;
    for (size_t i = 0; i < capture->view_count; i++)
        candidates += capture->views[i].has_alpha;
    size_t stride = (candidates + PHOTOS_TO_DECODE - 1) / PHOTOS_TO_DECODE;
    for (size_t i = 0, seen = 0; seen < candidates && !capture->is_transparent; i++) {
        if (!capture->views[i].has_alpha || seen++ % stride)
            continue;
        rgba_image photo;
        if (!image_read(capture->views[i].photo_path, &photo, report))
            return false;
        capture->is_transparent = transparency_is_used(&photo);
        image_free(&photo);
    }
    return true;
}

void transparency_flatten(const rgba_image *photo)
{
    const uint8_t *end = end_of(photo);
    for (uint8_t *pixel = photo->pixels; pixel < end; pixel += 4) {
        for (size_t channel = 0; channel < 3; channel++)
            pixel[channel] = (uint8_t)((pixel[channel] * pixel[3] + 127) / 255);
        pixel[3] = 255;
    }
}

void transparency_extract(const rgba_image *photo)
{
    const uint8_t *end = end_of(photo);
    for (uint8_t *pixel = photo->pixels; pixel < end; pixel += 4) {
        pixel[0] = pixel[3];
        pixel[3] = 255;
    }
}
