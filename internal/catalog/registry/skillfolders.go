package registry

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/runloft/runloft/internal/catalog/skill"
)

// skillFolder is a skill's folder of instructions, or of prompts.
type skillFolder struct {
	from  Source
	dir   string
	files []string // relative to dir
}

// skillFolders returns those that a source has in a parent folder, by skill.FolderName.
func (l *loader) skillFolders(from Source, parent string) map[string]skillFolder {
	files, err := from.List(parent)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		l.unreadable(failed.Path, failed.Err)
	} else if err != nil {
		l.unreadable(parent, err)
	}
	folders := map[string]skillFolder{}
	for _, file := range files {
		name, rest, inFolder := strings.Cut(strings.TrimPrefix(file, parent+"/"), "/")
		if !inFolder {
			continue
		}
		key, dir := skill.FolderName(name), path.Join(parent, name)
		if other, ok := folders[key]; ok && other.dir != dir {
			l.fault(place{file: dir}, "Remove one of them", "%s is a folder for the same skill", other.dir)
			continue
		}
		folders[key] = skillFolder{from: from, dir: dir, files: append(folders[key].files, rest)}
	}
	return folders
}

// attach makes a folder's files part of a definition, so that one hash covers all that an agent is given.
func (l *loader) attach(folder skillFolder, to *skill.Definition) {
	if !slices.Contains(folder.files, InstructionsFile) {
		l.fault(place{file: path.Join(folder.dir, folder.files[0])}, "Add one, named in just those capitals", "the folder has no %s", InstructionsFile)
		return
	}
	to.Files, to.Assets = map[string]string{}, map[string][]byte{}
	for _, name := range folder.files {
		file := path.Join(folder.dir, name)
		if name == InstructionsFile {
			to.Instructions = l.instructions(folder.from, file)
		} else if content, ok := l.read(folder.from, file); !ok {
			continue
		} else if text, ok := Text(content); ok {
			to.Files[name] = text
		} else {
			to.Assets[name] = content
		}
	}
}
