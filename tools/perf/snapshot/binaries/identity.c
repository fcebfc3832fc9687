// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <errno.h>
#include <linux/btrfs.h>
#include <linux/btrfs_tree.h>
#include <linux/kernel.h>
#include <perf/event.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <internal/lib.h>
#include "common/ring.h"
#include "perf-sys.h"
#include "snapshot/binaries/identity.h"
#include "snapshot/history/files.h"

#define MAX_SUBVOLUMES 1024

static int map_and_read(int fd, struct perf_event_mmap_page *ring, struct file_id *id)
{
	struct ring_cursor cursor = { ring, (char *)ring + page_size, page_size, 0, 0 };
	void *map = mmap(NULL, page_size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (map == MAP_FAILED)
		return -errno;
	munmap(map, page_size);

	/* The ring's own mapping may have come first. The ring is new, so no record wraps. */
	ring_cursor__refresh(&cursor);
	for (; !ring_cursor__is_empty(&cursor); ring_cursor__skip(&cursor)) {
		const struct perf_record_mmap2 *record = ring_cursor__at(&cursor, 0);

		if (record->header.type == PERF_RECORD_MMAP2 &&
		    record->start == (unsigned long)map) {
			*id = (struct file_id){
				record->maj, record->min, record->ino, record->ino_generation,
			};
			return 0;
		}
	}
	return -ENAMETOOLONG;
}

/*
 * On overlayfs, records name the overlay's inode or a layer's, by the kernel's version,
 * and /proc need not agree. So map the file, and see what the record says.
 */
int file_id__ask_perf(int fd, struct file_id *id)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY,
		.mmap_data = 1, .mmap2 = 1, .exclude_kernel = 1, .exclude_hv = 1,
	};
	int err, event = sys_perf_event_open(&attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	size_t size = 2UL * page_size;
	void *ring;

	if (event < 0)
		return -errno;
	ring = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, event, 0);
	err = ring == MAP_FAILED ? -errno : map_and_read(fd, ring, id);
	if (ring != MAP_FAILED)
		munmap(ring, size);
	close(event);
	return err;
}

struct btrfs_item {
	u64	id;
	u32	type;
	union {
		struct btrfs_root_item	root;
		struct btrfs_inode_item	inode;
	};
};

/* The first item of @tree from that id and type on. Returns 1, 0 for none, or a negative errno. */
static int find_item(int fd, u64 tree, u64 id, u64 last_id, u32 type, struct btrfs_item *item)
{
	struct btrfs_ioctl_search_args args = { .key = {
		.tree_id = tree, .min_objectid = id, .max_objectid = last_id, .min_type = type,
		.max_type = type, .max_offset = -1ULL, .max_transid = -1ULL, .nr_items = 1,
	} };
	struct btrfs_ioctl_search_header header;

	if (ioctl(fd, BTRFS_IOC_TREE_SEARCH, &args))
		return -errno;
	memcpy(&header, args.buf, sizeof(header));
	item->id = header.objectid;
	item->type = header.type;
	memcpy(&item->root, args.buf + sizeof(header), sizeof(item->root));
	return args.key.nr_items > 0;
}

static bool is_twin(int fd, const struct btrfs_item *subvolume, const struct btrfs_item *ours,
		    const struct stat *st)
{
	struct btrfs_item other = {};
	int found = find_item(fd, subvolume->id, ours->id, ours->id, BTRFS_INODE_ITEM_KEY, &other);

	/* One that has just been deleted cannot be searched. */
	if (found <= 0)
		return found < 0;
	if (other.inode.generation != ours->inode.generation)
		return false;
	/* The tree lags behind a write, so only a read-only snapshot is sure to be the same. */
	return !(le64toh(subvolume->root.flags) & BTRFS_ROOT_SUBVOL_RDONLY) ||
	       le64toh(other.inode.size) != (u64)st->st_size ||
	       le64toh(other.inode.ctime.sec) != (u64)st->st_ctim.tv_sec ||
	       le32toh(other.inode.ctime.nsec) != (u32)st->st_ctim.tv_nsec;
}

/* All subvolumes have one device in the records, and each numbers its own inodes. Needs root. */
int btrfs__has_twin(int fd, const struct stat *st)
{
	struct btrfs_ioctl_ino_lookup_args own = { .objectid = BTRFS_FIRST_FREE_OBJECTID };
	struct btrfs_item ours = {}, root = { .id = BTRFS_FS_TREE_OBJECTID };
	int found = find_item(fd, 0, st->st_ino, st->st_ino, BTRFS_INODE_ITEM_KEY, &ours);

	if (found <= 0 || ioctl(fd, BTRFS_IOC_INO_LOOKUP, &own))
		return found < 0 ? found : 1;

	for (int i = 0; i < 2 * MAX_SUBVOLUMES; i++) {
		found = find_item(fd, BTRFS_ROOT_TREE_OBJECTID, root.id, BTRFS_LAST_FREE_OBJECTID,
				  BTRFS_ROOT_ITEM_KEY, &root);
		if (found <= 0)
			return found;
		/* An item that sorts before the one wanted: search again from its id. */
		if (root.type < BTRFS_ROOT_ITEM_KEY)
			continue;
		if (root.type == BTRFS_ROOT_ITEM_KEY && root.id != own.treeid &&
		    is_twin(fd, &root, &ours, st))
			return 1;
		root.id = max_t(u64, root.id + 1, BTRFS_FIRST_FREE_OBJECTID);
	}
	return 1;
}
