/* The one supported Slang release: reflection changes between releases. The build and
 * tools/setup read the version from this line. */
#ifndef GR_KERNEL_TOOLCHAIN_H
#define GR_KERNEL_TOOLCHAIN_H

#define SLANG_VERSION "2026.14.1"

#endif
