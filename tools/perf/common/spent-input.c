// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <sys/mman.h>
#include "common/backlog.h"
#include "common/spent-input.h"
#include "util/session.h"

/* A multiple of any page size. */
#define RELEASE_SIZE (2ULL << 20)

/* The place in the file of the first record that is still queued, or 0 if none is. */
static u64 first_queued(struct ordered_events *queue)
{
	const struct ordered_event *event;
	u64 offset = UINT64_MAX;

	backlog__merge(queue);
	list_for_each_entry(event, &queue->events, list)
		offset = min(offset, event->file_offset);
	return offset == UINT64_MAX ? 0 : offset;
}

/* The last block may have records that are not queued yet. */
static void release_blocks(struct decomp_data *blocks, u64 offset)
{
	while (blocks->decomp != blocks->decomp_last && blocks->decomp->file_pos < offset) {
		struct decomp *block = blocks->decomp;

		blocks->decomp = block->next;
		munmap(block, block->mmap_len);
	}
}

void spent_input__release(struct spent_input *spent, struct perf_session *session)
{
	u64 offset, mapped;

	/* In a folder of files, a place says nothing about the order. */
	if (perf_data__is_dir(session->data))
		return;
	offset = first_queued(&session->ordered_events);
	release_blocks(session->active_decomp, offset);

	/* Records of the other byte order have been changed in place. */
	if (!session->one_mmap || session->header.needs_swap || offset < session->one_mmap_offset)
		return;
	mapped = (offset - session->one_mmap_offset) / RELEASE_SIZE * RELEASE_SIZE;
	if (mapped > spent->nr_released) {
		madvise(session->one_mmap_addr + spent->nr_released, mapped - spent->nr_released,
			MADV_DONTNEED);
		spent->nr_released = mapped;
	}
}
