package job

import (
	"bytes"
	"errors"
	"maps"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"
)

// promptColumns are the columns of prompts.arrow that are not tags.
var promptColumns = []string{"messages", "text", "options", "span", "target"}

// donorColumn is one more of them from version 2 on. It is written only if a prompt has a donor.
const donorColumn = "donor"

// optionTextsColumn is another from version 4 on, and is likewise written only if it is used.
const optionTextsColumn = "option_texts"

func hasOptionTexts(prompts []Prompt) bool {
	return slices.ContainsFunc(prompts, func(p Prompt) bool { return len(p.OptionTexts) > 0 })
}

func hasDonors(prompts []Prompt) bool {
	return slices.ContainsFunc(prompts, func(p Prompt) bool { return len(p.Donor) > 0 })
}

// encodePrompts returns prompts as an Arrow stream. It is not compressed, so that a job's hash does not
// change with the compressor's version.
func encodePrompts(prompts []Prompt) ([]byte, error) {
	text := func(name string) arrow.Field {
		return arrow.Field{Name: name, Type: arrow.BinaryTypes.String, Nullable: true}
	}
	fields := []arrow.Field{
		{Name: "messages", Type: arrow.ListOf(arrow.StructOf(text("role"), text("content")))},
		{Name: "options", Type: arrow.ListOf(arrow.BinaryTypes.String)},
		text("span"),
		text("target"),
	}
	donors := hasDonors(prompts)
	if donors {
		fields = append(fields, arrow.Field{Name: donorColumn, Type: fields[0].Type})
	}
	texts := hasOptionTexts(prompts)
	if texts {
		fields = append(fields, arrow.Field{Name: optionTextsColumn, Type: fields[1].Type})
	}
	tags, firstTag := tagNames(prompts), len(fields)
	for _, name := range tags {
		fields = append(fields, text(name))
	}
	schema := arrow.NewSchema(fields, nil)
	b := array.NewRecordBuilder(memory.DefaultAllocator, schema)
	defer b.Release()
	for _, p := range prompts {
		appendMessages(b.Field(0).(*array.ListBuilder), p.Messages)
		appendTexts(b.Field(1).(*array.ListBuilder), p.Options)
		appendText(b.Field(2), p.Span)
		appendText(b.Field(3), p.Target)
		if donors {
			appendMessages(b.Field(4).(*array.ListBuilder), p.Donor)
		}
		if texts {
			appendTexts(b.Field(firstTag-1).(*array.ListBuilder), p.OptionTexts)
		}
		for i, name := range tags {
			appendText(b.Field(firstTag+i), p.Tags[name])
		}
	}
	record := b.NewRecord()
	defer record.Release()
	var buf bytes.Buffer
	w := ipc.NewWriter(&buf, ipc.WithSchema(schema))
	err := errors.Join(w.Write(record), w.Close())
	return buf.Bytes(), err
}

func tagNames(prompts []Prompt) []string {
	all := Tags{}
	for _, p := range prompts {
		maps.Copy(all, p.Tags)
	}
	return slices.Sorted(maps.Keys(all))
}

func appendMessages(list *array.ListBuilder, messages []Message) {
	list.Append(true)
	turn := list.ValueBuilder().(*array.StructBuilder)
	for _, m := range messages {
		turn.Append(true)
		turn.FieldBuilder(0).(*array.StringBuilder).Append(m.Role)
		turn.FieldBuilder(1).(*array.StringBuilder).Append(m.Content)
	}
}

func appendTexts(list *array.ListBuilder, texts []string) {
	list.Append(true)
	list.ValueBuilder().(*array.StringBuilder).AppendValues(texts, nil)
}

// appendText stores empty text as null.
func appendText(b array.Builder, text string) {
	if text == "" {
		b.AppendNull()
		return
	}
	b.(*array.StringBuilder).Append(text)
}
