import { diffWordsWithSpace } from 'diff';
import { useMemo, useState } from 'react';

/** The cost grows with length times edits, so two long texts that share little must be given up on. */
const BOUNDS = { maxEditLength: 600, timeout: 250 };
const CONTEXT = 200;

export function WordDifference({ before, after }: { before: string; after: string }) {
  const parts = useMemo(() => diffWordsWithSpace(before, after, BOUNDS), [before, after]);
  if (!parts) {
    return (
      <>
        <p className="muted">Too much changed to compare word by word.</p>
        <div className="halves">
          <del className="text">
            <Folded text={before} />
          </del>
          <ins className="text">
            <Folded text={after} />
          </ins>
        </div>
      </>
    );
  }
  return (
    <p className="text">
      {parts.map(({ added, removed, value }, index) => {
        if (added) return <ins key={index}>{value}</ins>;
        return removed ? <del key={index}>{value}</del> : <Folded key={index} text={value} />;
      })}
    </p>
  );
}

/** A long stretch shows only its ends until asked, so that the changes around it can be found. */
function Folded({ text }: { text: string }) {
  const [isOpen, setOpen] = useState(false);
  if (isOpen || text.length < CONTEXT * 6) return text;
  const characters = Array.from(text);
  return (
    <>
      {characters.slice(0, CONTEXT).join('')}
      <button type="button" className="record-fold small" onClick={() => setOpen(true)}>
        Show {(characters.length - 2 * CONTEXT).toLocaleString()} more characters
      </button>
      {characters.slice(-CONTEXT).join('')}
    </>
  );
}
