import ReactMarkdown, { type Components } from 'react-markdown';

const Heading: Components['h1'] = ({ children }) => <p className="strong">{children}</p>;

/** An image would make the reader's browser call whatever address the writer chose. */
const COMPONENTS: Components = {
  img: ({ alt }) => <span className="muted">[image: {alt}]</span>,
  a: ({ href = '', children }) =>
    /^https?:\/\//i.test(href) ? (
      <a href={href} target="_blank" rel="noopener noreferrer">
        {children}
      </a>
    ) : (
      <span>{children}</span>
    ),
  ...{ h1: Heading, h2: Heading, h3: Heading, h4: Heading, h5: Heading, h6: Heading },
};

/** HTML in the text is shown as text. */
export function Markdown({ children }: { children: string }) {
  return (
    <div className="prose">
      <ReactMarkdown components={COMPONENTS}>{children}</ReactMarkdown>
    </div>
  );
}
