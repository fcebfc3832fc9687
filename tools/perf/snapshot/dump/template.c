// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/bitmap.h>
#include <sys/mman.h>
#include <unistd.h>
#include "snapshot/binaries/cache.h"
#include "snapshot/dump/template.h"
#include "util/session.h"
#include "util/symbol.h"

bool file_template__parse(struct file_template *template)
{
	struct perf_file_header *header = (void *)template->image.buf;
	const struct perf_file_section *section;
	size_t size = template->image.len;
	int feature;

	if (size < sizeof(*header) || header->data.offset > size ||
	    header->data.offset % sizeof(u64))
		return false;
	section = (const void *)header + header->data.offset;
	for_each_set_bit(feature, header->adds_features, HEADER_FEAT_BITS) {
		/* A store may come from a perf that has more features. */
		if (feature >= HEADER_LAST_FEATURE) {
			__clear_bit(feature, header->adds_features);
			continue;
		}
		if ((const char *)(section + 1) > template->image.buf + size ||
		    section->offset > size || section->size > size - section->offset)
			return false;
		template->features[feature].data = template->image.buf + section->offset;
		template->features[feature].size = section->size;
		section++;
	}
	return true;
}

int file_template__render(struct file_template *template, struct perf_session *session)
{
	int err = 0, fd = memfd_create("perf.data", MFD_CLOEXEC);

	if (fd < 0)
		return -errno;

	/* Each file has its own build ids, and BPF programs come and go. */
	perf_header__clear_feat(&session->header, HEADER_BUILD_ID);
	perf_header__clear_feat(&session->header, HEADER_BPF_PROG_INFO);
	perf_header__clear_feat(&session->header, HEADER_BPF_BTF);

	if (perf_session__write_header(session, session->evlist, fd, /*at_exit=*/true) ||
	    lseek(fd, 0, SEEK_SET) || strbuf_read(&template->image, fd, 0) <= 0)
		err = -(errno ?: EIO);
	close(fd);
	if (err || !file_template__parse(template))
		return err ?: -EINVAL;

	/* An id that cannot be read keeps the size 0, and no file then lists it. */
	sysfs__read_build_id("/sys/kernel/notes", &template->kernel_id);
	vdso__read_build_id(&template->vdso_id);
	return 0;
}
