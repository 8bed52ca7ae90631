// One list of books, in each of react-virtuoso's forms. The path chooses the form.
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { GroupedVirtuoso, TableVirtuoso, Virtuoso, VirtuosoGrid } from "react-virtuoso";

const BATCH = 50;
const SHELF = 40;
const box = { height: 400 };

const Book = ({ book, style }) => (
  <article className="book" style={{ padding: 4 + (book.id % 5) * 6, ...style }}>
    <a className="title" href={`/books/${book.id}`}>{book.title}</a>
    <div className="author">{book.author}</div>
    <div className="price">£{book.price.toFixed(2)}</div>
  </article>
);
const item = (_, book) => <Book book={book} />;

const forms = {
  list: ({ books }) => <Virtuoso style={box} data={books} itemContent={item} />,
  window: ({ books }) => <Virtuoso useWindowScroll data={books} itemContent={item} />,
  endless: ({ books, more }) => (
    <Virtuoso style={box} data={books} itemContent={item} endReached={more} />
  ),
  button: ({ books, more, isWhole }) => (
    <Virtuoso style={box} data={books} itemContent={item} context={{ more, isWhole }}
      components={{ Footer }} />
  ),
  grouped: ({ books }) => (
    <GroupedVirtuoso style={box} groupCounts={Array(books.length / SHELF).fill(SHELF)}
      groupContent={(at) => <h2>Shelf {at + 1}</h2>}
      itemContent={(at) => <Book book={books[at]} />} />
  ),
  grid: ({ books }) => (
    <VirtuosoGrid style={box} data={books} listClassName="grid" itemClassName="cell"
      itemContent={(_, book) => <Book book={book} style={{ padding: 8 }} />} />
  ),
  table: ({ books }) => (
    <TableVirtuoso style={box} data={books}
      fixedHeaderContent={() => <tr><th>Title</th><th>Author</th><th>Price</th></tr>}
      itemContent={(_, book) => (
        <>
          <td><a href={`/books/${book.id}`}>{book.title}</a></td>
          <td>{book.author}</td>
          <td>£{book.price.toFixed(2)}</td>
        </>
      )} />
  ),
};

const Footer = ({ context }) => !context.isWhole && <button onClick={context.more}>Load more</button>;

function App({ form }) {
  const [{ books, isWhole }, setState] = useState({ books: [], isWhole: false });
  const most = form === "endless" || form === "button" ? BATCH : 10000;
  const more = async () => {
    const batch = await (await fetch(`/api?from=${books.length}&most=${most}`)).json();
    setState({ books: [...books, ...batch], isWhole: batch.length < most });
  };
  useEffect(() => void more(), []);
  const Form = forms[form];
  return <main><h1>Books</h1>{books.length > 0 && <Form {...{ books, more, isWhole }} />}</main>;
}

createRoot(document.getElementById("root")).render(<App form={location.pathname.slice(1)} />);
