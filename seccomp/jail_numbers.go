package seccomp

import (
	"math"

	"golang.org/x/sys/unix"
)

const (
	// From firstCommon on, all architectures number their calls alike. The jail's
	// table has judged every call up to lastKnown, which is mseal.
	firstCommon, lastKnown = 424, 462

	absent = math.MaxUint32
)

// withJailNumbers is apart from the worker's numbers, which every worker pays to build.
func withJailNumbers(a arch) arch {
	column := 0
	a.lastOwn = 334 // rseq
	if a.audit == unix.AUDIT_ARCH_AARCH64 {
		column, a.lastOwn = 1, 294 // kexec_file_load
	}
	for call, numbers := range map[string][2]uint32{ // amd64, arm64
		"acct":              {163, 89},
		"add_key":           {248, 217},
		"bpf":               {321, 280},
		"chmod":             {90, absent},
		"chroot":            {161, 51},
		"clone":             {56, 220},
		"clone3":            {435, 435},
		"close_range":       {436, 436},
		"creat":             {85, absent},
		"delete_module":     {176, 106},
		"fanotify_init":     {300, 262},
		"fchmod":            {91, 52},
		"fchmodat":          {268, 53},
		"fchmodat2":         {452, 452},
		"finit_module":      {313, 273},
		"fsconfig":          {431, 431},
		"fsmount":           {432, 432},
		"fsopen":            {430, 430},
		"fspick":            {433, 433},
		"init_module":       {175, 105},
		"io_uring_enter":    {426, 426},
		"io_uring_register": {427, 427},
		"io_uring_setup":    {425, 425},
		"ioctl":             {16, 29},
		"ioperm":            {173, absent},
		"iopl":              {172, absent},
		"kcmp":              {312, 272},
		"kexec_file_load":   {320, 294},
		"kexec_load":        {246, 104},
		"keyctl":            {250, 219},
		"memfd_create":      {319, 279},
		"memfd_secret":      {447, 447},
		"migrate_pages":     {256, 238},
		"mknod":             {133, absent},
		"mknodat":           {259, 33},
		"modify_ldt":        {154, absent},
		"mount":             {165, 40},
		"mount_setattr":     {442, 442},
		"move_mount":        {429, 429},
		"move_pages":        {279, 239},
		"msgget":            {68, 186},
		"open":              {2, absent},
		"open_by_handle_at": {304, 265},
		"open_tree":         {428, 428},
		"openat":            {257, 56},
		"openat2":           {437, 437},
		"perf_event_open":   {298, 241},
		"pidfd_getfd":       {438, 438},
		"pivot_root":        {155, 41},
		"prlimit64":         {302, 261},
		"process_madvise":   {440, 440},
		"process_vm_readv":  {310, 270},
		"process_vm_writev": {311, 271},
		"ptrace":            {101, 117},
		"quotactl":          {179, 60},
		"quotactl_fd":       {443, 443},
		"reboot":            {169, 142},
		"request_key":       {249, 218},
		"semget":            {64, 190},
		"sendfile":          {40, 71},
		"setns":             {308, 268},
		"setrlimit":         {160, 164},
		"setsockopt":        {54, 208},
		"socket":            {41, 198},
		"socketpair":        {53, 199},
		"splice":            {275, 76},
		"swapoff":           {168, 225},
		"swapon":            {167, 224},
		"syslog":            {103, 116},
		"tee":               {276, 77},
		"umount2":           {166, 39},
		"unshare":           {272, 97},
		"uselib":            {134, absent},
		"userfaultfd":       {323, 282},
		"vhangup":           {153, 58},
		"vmsplice":          {278, 75},
	} {
		a.numbers[call] = numbers[column]
	}
	return a
}
